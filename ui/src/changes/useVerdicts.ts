import { api, type ChangedFile, type Changes, type Span } from "../api";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { choiceOf, needsPreview } from "./choices";
import { askToUndo, refreshChanges, settle } from "./store";

export type Verdicts = ReturnType<typeof useVerdicts>;

/** Keep and Revert. Each acts on a hunk of a file, on a file, or with neither on everything. */
export function useVerdicts(chatId: string | null, span: Span, changes: Changes | null | undefined) {
  const running = useChat((chat) => chat.view.running);
  const action = useAction();

  const keepPaths = (paths: (string | undefined)[], hunk?: string) => {
    if (chatId === null) return;
    const keepEach = async () => {
      for (const path of paths) await api.changesKeep({ chatId, span, path, hunk });
    };
    action.run(() => keepEach().finally(refreshChanges));
  };
  const revert = (file?: ChangedFile, hunk?: string) => {
    if (chatId === null || !changes) return;
    const pending = changes.files.filter((row) => !row.kept);
    const path = file && choiceOf(file);
    const headMoved = (file ? [file] : pending).some((row) => row.movedHead !== null);
    // Only the preview can tell whether a new file is the last copy of a deleted one.
    const mayBeRenamed = file?.kind === "created" && changes.files.some((row) => row.kind === "deleted");
    if (mayBeRenamed || needsPreview({ file, hunk, branchChanged: changes.branch !== null || headMoved })) {
      const only = path === undefined ? pending.map(choiceOf) : [path];
      askToUndo({ type: "revert", chatId, span, only, path });
    } else {
      action.run(() => settle(chatId, "undo", api.changesRevert({ chatId, span, path, hunk })));
    }
  };
  return {
    failure: action.failure,
    canKeep: !action.busy,
    canRevert: Boolean(changes) && !action.busy && !running,
    keep: (file?: ChangedFile, hunk?: string) => keepPaths([file && choiceOf(file)], hunk),
    keepPaths,
    revert,
  };
}
