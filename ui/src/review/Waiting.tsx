import { t } from "i18next";
import { useApp } from "../app/store";
import { titleOf } from "../approval/ApprovalDialog";
import { useChat } from "../chat/store";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { explainFailure } from "../locales/backend";
import { closeReview } from "./store";

/** The review covers the chat, so it says when the chat needs the user: for an answer, or since its turn failed. */
export function Waiting() {
  const chatId = useChat((chat) => chat.id);
  const approval = useApp((app) => app.approvals.find((open) => open.chatId === chatId));
  const last = useChat((chat) => chat.view.rows.findLast((row) => row.kind !== "end"));
  const back = <Button onClick={closeReview}>{t("Go to the chat")}</Button>;
  if (approval) {
    return <Callout text={t("Waiting for you: {{question}}", { question: titleOf(approval) })}>{back}</Callout>;
  }
  if (last?.kind !== "error") return null;
  return (
    <Callout failed text={explainFailure(last.failure)}>
      {back}
    </Callout>
  );
}
