import "./changes.css";
import { t } from "i18next";
import { Redo2 } from "lucide-react";
import { api, type ChangedFile, type Span } from "../api";
import { useChat } from "../chat/store";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";
import { Spinner } from "../kit/Spinner";
import { BranchWarning } from "./BranchWarning";
import { choiceOf, needsPreview } from "./choices";
import { FileList, type Verdicts } from "./FileList";
import { askToUndo, refreshChanges, review, settle, useChanges, WHOLE_CHAT } from "./store";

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
  const running = useChat((chat) => chat.view.running);
  const action = useAction();
  const nothing = <p className="empty">{t("Nothing to review. The agent's changes show here, and yours never do.")}</p>;
  if (chatId === null) return nothing;

  const files = changes?.files ?? [];
  const branch = changes?.branch ?? null;
  const pending = files.filter((file) => !file.kept);
  const revert = (file?: ChangedFile, hunk?: string) => {
    const path = file && choiceOf(file);
    const headMoved = (file ? [file] : pending).some((row) => row.movedHead !== null);
    // Only the preview can tell whether a new file is the last copy of a deleted one.
    const mayBeRenamed = file?.kind === "created" && files.some((row) => row.kind === "deleted");
    if (mayBeRenamed || needsPreview({ file, hunk, branchChanged: branch !== null || headMoved })) {
      const only = path === undefined ? pending.map(choiceOf) : [path];
      askToUndo({ type: "revert", chatId, span, only, path });
    } else {
      action.run(() => settle(chatId, "undo", api.changesRevert({ chatId, span, path, hunk })));
    }
  };
  const verdicts: Verdicts = {
    canKeep: !action.busy,
    canRevert: !action.busy && !running,
    keep: (file, hunk) =>
      action.run(() => api.changesKeep({ chatId, span, path: file && choiceOf(file), hunk }).finally(refreshChanges)),
    revert,
  };
  const labels = {
    chat: t("Whole chat"),
    lastTurn: t("Last turn"),
    turn: t("Turn {{turn}}", span),
    since: t("Since turn {{turn}}", span),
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
      <Failed failure={failure ?? action.failure} />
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
