import { api, type Hunk, type ReviewFile, type ReviewScope } from "../api";
import { askToUndo, useChanges, WHOLE_CHAT } from "../changes/store";
import { useVerdicts } from "../changes/useVerdicts";
import { useLoad } from "../kit/async";

export type FileVerdicts = ReturnType<typeof useFileVerdicts>;

/** Keep and Revert, which only the chat's own changes have. Each acts on a hunk, or without one on the file. */
export function useFileVerdicts(scope: ReviewScope) {
  const { chatId, span } = scope.type === "changes" ? scope : { chatId: null, span: WHOLE_CHAT };
  const revision = useChanges((changes) => changes.revision);
  const key = JSON.stringify(scope);
  const load = async () => ({ key, changes: chatId === null ? null : await api.changesList({ chatId, span }) });
  const { value, failure } = useLoad(load, [key, revision]);
  const changes = value?.key === key ? value.changes : null;
  const verdicts = useVerdicts(chatId, span, changes);

  /** The other half of a rename that the journal knows as a deletion and a new file. */
  const deletedFor = ({ renamedFrom, changed }: ReviewFile) => (changed?.movedFrom === null ? renamedFrom : null);
  const isKept = (file: ReviewFile, hunk?: Hunk) =>
    hunk ? file.review.keptHunks.includes(hunk.id) : file.changed?.kept === true;
  const isOffered = (file: ReviewFile, hunk?: Hunk) => file.changed !== null && !(hunk && file.renamedFrom !== null);
  const canKeep = (file: ReviewFile, hunk?: Hunk) => verdicts.canKeep && isOffered(file, hunk) && !isKept(file, hunk);
  const canRevert = (file: ReviewFile, hunk?: Hunk) =>
    verdicts.canRevert && isOffered(file, hunk) && !(hunk && file.changed?.undoable === "notCovered");

  return {
    failure: failure ?? verdicts.failure,
    branch: changes?.branch ?? null,
    isOffered,
    isKept,
    canKeep,
    canRevert,
    keep(file: ReviewFile, hunk?: Hunk) {
      if (!file.changed || !canKeep(file, hunk)) return;
      const deleted = deletedFor(file);
      if (deleted === null) verdicts.keep(file.changed, hunk?.id);
      else verdicts.keepPaths([deleted, file.path]);
    },
    revert(file: ReviewFile, hunk?: Hunk) {
      if (chatId === null || !file.changed || !canRevert(file, hunk)) return;
      const deleted = deletedFor(file);
      if (deleted === null) verdicts.revert(file.changed, hunk?.id);
      else askToUndo({ type: "undo", chatId, span, only: [deleted, file.path] });
    },
  };
}
