import { t } from "i18next";
import { ChevronDown } from "lucide-react";
import type { GitStatus, ReviewScope, Span } from "../api";
import { useChat } from "../chat/store";
import { Button } from "../kit/Button";
import { Choice, Menu, MenuItem } from "../kit/Menu";
import { openReview } from "./store";

type Props = { scope: ReviewScope; git: GitStatus | null; base: string | null };

export function ScopeChooser({ scope, git, base }: Props) {
  const chatId = useChat((chat) => chat.id);
  const lastTurn = useChat((chat) => chat.view.turn);
  const ofChat = (spans: Span[]) =>
    chatId === null ? [] : spans.map((span) => ({ type: "changes" as const, chatId, span }));
  const ofGit: ReviewScope[] = git ? [{ type: "uncommitted" }, { type: "branch", base: null }] : [];
  const turns = Array.from({ length: lastTurn }, (_, at): Span => ({ type: "turn", turn: lastTurn - at }));
  const scopes = [...ofChat([{ type: "lastTurn" }, { type: "chat" }]), ...ofGit, ...ofChat(turns)];
  const label = describe(scope);
  if (scopes.length === 0) return null;
  const trigger = (
    <Button aria-label={`${t("Scope")}: ${label}`}>
      {label}
      <ChevronDown />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {scopes.map((each) => {
          const name = describe(each);
          return <MenuItem key={name} label={name} checked={name === label} onSelect={() => openReview(each)} />;
        })}
      </Menu>
      {scope.type === "branch" && git && (
        <Choice
          name={t("Base")}
          value={scope.base ?? base ?? ""}
          values={["", ...git.branches]}
          describe={(branch) => ({ label: branch || t("The default base") })}
          onChange={(branch) => openReview({ type: "branch", base: branch || null })}
        />
      )}
    </>
  );
}

function describe(scope: ReviewScope): string {
  if (scope.type === "uncommitted") return t("All that is uncommitted");
  if (scope.type === "branch") return t("The branch against its base");
  const { span } = scope;
  return {
    chat: t("Whole chat"),
    merge: t("Brought over"),
    lastTurn: t("Last turn"),
    turn: t("Turn {{turn}}", span),
    since: t("Since turn {{turn}}", span),
  }[span.type];
}
