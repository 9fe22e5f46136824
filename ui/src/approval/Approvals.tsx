import "./approval.css";
import { t } from "i18next";
import { useState } from "react";
import type { Answer, Approval } from "../api";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { useOccupied } from "../kit/focus";
import { late } from "../kit/late";
import { ApprovalDialog, titleOf } from "./ApprovalDialog";
import { useUnsentReplies } from "./replies";

const Question = late(async () => (await import("../chat/Question")).Question);

/** The oldest open approval of the chat in view, or of no chat. Other chats show "waiting" in the sidebar. */
export function Approvals() {
  const chatId = useChat((chat) => chat.id);
  const approval = useApp((app) => app.approvals.find((open) => open.chatId === null || open.chatId === chatId));
  const isOccupied = useOccupied(approval !== undefined);
  useUnsentReplies(chatId);
  if (approval?.subject.type === "question") {
    return <Question key={approval.id} id={approval.id} chatId={approval.chatId} {...approval.subject} />;
  }
  return approval && <Pending key={approval.id} approval={approval} isOccupied={isOccupied} />;
}

function Pending({ approval, isOccupied }: { approval: Approval; isOccupied: boolean }) {
  const [place, setPlace] = useState<"held" | "open" | "folded">("held");
  // Kept here, so that folding the dialog away loses none of it.
  const [draft, setDraft] = useState<Answer>({ allow: false });
  if (place === "held" && !isOccupied) setPlace("open");
  if (place === "open") {
    return <ApprovalDialog approval={approval} draft={draft} onDraft={setDraft} onFold={() => setPlace("folded")} />;
  }
  return (
    <Callout text={t("Waiting for you: {{question}}", { question: titleOf(approval) })}>
      <Button onClick={() => setPlace("open")}>{t("Answer")}</Button>
    </Callout>
  );
}
