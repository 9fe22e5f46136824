import "./changes.css";
import { t } from "i18next";
import { Maximize2, Redo2 } from "lucide-react";
import { api, type Span } from "../api";
import { useChat } from "../chat/store";
import { useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { Spinner } from "../kit/Spinner";
import { openReview } from "../review/store";
import { BranchWarning } from "./BranchWarning";
import { FileList } from "./FileList";
import { askToUndo, review, useChanges, WHOLE_CHAT } from "./store";
import { useVerdicts } from "./useVerdicts";

/** The changes that the panel shows. Its tab needs them too, for the count. */
export function useShownChanges() {
  const chatId = useChat((chat) => chat.id);
  const turns = useChat((chat) => chat.view.turn);
  const revision = useChanges((changes) => changes.revision);
  const shown = useChanges((changes) => changes.shown);
  // A rewind can take away the turn that was chosen.
  const span = shown?.chatId === chatId && !("turn" in shown.span && shown.span.turn > turns) ? shown.span : WHOLE_CHAT;
  const key = JSON.stringify([chatId, span]);
  const load = async () => ({ key, changes: chatId === null ? null : await api.changesList({ chatId, span }) });
  const { value, failure } = useLoad(load, [key, revision]);
  return { chatId, span, key, failure, changes: value?.key === key ? value.changes : undefined };
}

export function Changes({
  shown: { chatId, span, key, changes, failure },
}: {
  shown: ReturnType<typeof useShownChanges>;
}) {
  const verdicts = useVerdicts(chatId, span, changes);
  const nothing = <p className="empty">{t("Nothing to review. The agent's changes show here, and yours never do.")}</p>;
  const scope = chatId === null ? undefined : { type: "changes" as const, chatId, span };
  const expand = <IconButton icon={Maximize2} label={t("Open the full review")} onClick={() => openReview(scope)} />;
  if (chatId === null) {
    return (
      <>
        <div className="row changes-tools">{expand}</div>
        {nothing}
      </>
    );
  }

  const files = changes?.files ?? [];
  const branch = changes?.branch ?? null;
  const pending = files.filter((file) => !file.kept);
  const labels = {
    chat: t("Whole chat"),
    lastTurn: t("Last turn"),
    turn: t("Turn {{turn}}", span),
    since: t("Since turn {{turn}}", span),
    merge: t("Brought over"),
  };
  return (
    <>
      <div className="row changes-tools">
        <Choice<Span["type"]>
          name={t("Show")}
          value={span.type}
          values={["lastTurn", "chat"]}
          describe={(type) => ({ label: labels[type] })}
          onChange={(type) => review(chatId, type === "lastTurn" ? { type } : WHOLE_CHAT)}
        />
        {expand}
        <span className="grow" />
        {changes?.canRedo && (
          <IconButton
            icon={Redo2}
            label={t("Redo the last undo")}
            disabled={!verdicts.canRevert}
            onClick={() => askToUndo({ type: "redo", chatId })}
          />
        )}
        <Button disabled={pending.length === 0 || !verdicts.canRevert} onClick={() => verdicts.revert()}>
          {t("Revert all")}
        </Button>
        <Button disabled={pending.length === 0 || !verdicts.canKeep} onClick={() => verdicts.keep()}>
          {t("Keep all")}
        </Button>
      </div>
      <Failed failure={failure ?? verdicts.failure} />
      {!changes && !failure && (
        <div className="empty">
          <Spinner />
        </div>
      )}
      {pending.length > 0 && <BranchWarning branch={branch} />}
      {files.length > 0 ? (
        <FileList key={key} chatId={chatId} span={span} files={files} verdicts={verdicts} />
      ) : (
        changes && nothing
      )}
    </>
  );
}
