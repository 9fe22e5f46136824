import { t } from "i18next";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Virtualizer } from "virtua";
import type { ChangedFile, Choices, FileReview } from "../api";
import { diffPieces } from "../code/Diff";
import { HistoryButton } from "../history/HistoryButton";
import { Checkbox } from "../kit/Field";
import { choiceOf, type FileRow, fold, hasHistory, isTicked, keyOf, tick, toggle, untick } from "./choices";
import { FileLabel, GroupLabel, nameOf } from "./FileLabel";
import { explainReason } from "./reasons";
import { note, reviewPieces } from "./reviewPieces";
import { type LoadReview, useReviews } from "./useReviews";

const CONFLICTS_UNFOLDED = 5;

export type Direction = "undo" | "redo";

type Props = {
  direction: Direction;
  files: ChangedFile[];
  review: LoadReview;
  choices: Choices;
  onChoices: (to: Choices) => void;
};

export function PreviewList({ direction, files, review: loadReview, choices, onChoices }: Props) {
  const [unfolded, setUnfolded] = useState(new Map<string, boolean>());
  const conflicts = files.filter((file) => file.undoable === "conflict" && !file.generated);
  const firstConflicts = new Set(conflicts.slice(0, CONFLICTS_UNFOLDED).map(keyOf));
  const isOpen = (key: string) => unfolded.get(key) ?? firstConflicts.has(key);
  const reviews = useReviews(loadReview, files, isOpen);
  // A box shows its click at once, and then what the next preview makes of it.
  const [clicked, setClicked] = useState({ files, boxes: new Map<string, boolean>() });
  const unanswered = clicked.files === files ? clicked.boxes : new Map<string, boolean>();
  const click = (key: string, covered: ChangedFile[], on: boolean) => {
    setClicked({ files, boxes: new Map(unanswered).set(key, on) });
    onChoices(on ? tick(choices, covered) : untick(choices, covered));
  };
  const included = new Set(choices.include);
  const nameTick = (path: string) =>
    direction === "undo" ? t("Undo {{path}}", { path }) : t("Redo {{path}}", { path });

  const header = (key: string, name: string, covered: ChangedFile[], label: ReactNode, action?: ReactNode) => (
    <div key={key} className="row diff-file">
      <input
        type="checkbox"
        aria-label={name}
        checked={unanswered.get(key) ?? covered.some(isTicked)}
        disabled={covered.length === 0}
        onChange={(event) => click(key, covered, event.target.checked)}
      />
      <button
        type="button"
        className="row grow"
        aria-expanded={isOpen(key)}
        onClick={() => setUnfolded(new Map(unfolded).set(key, !isOpen(key)))}
      >
        {label}
        {isOpen(key) ? <ChevronDown /> : <ChevronRight />}
      </button>
      {action}
    </div>
  );

  const fileItems = (file: ChangedFile): ReactElement[] => {
    const { path, undoable } = file;
    const key = keyOf(file);
    const isConflict = undoable === "conflict";
    const name = isConflict ? t("Overwrite {{path}}", { path: nameOf(file) }) : nameTick(nameOf(file));
    const history = isConflict && hasHistory(file) && <HistoryButton path={path} />;
    const items = [
      header(key, name, undoable === "notCovered" ? [] : [file], <FileLabel file={file} />, history),
      ...explain(file),
    ];
    if (file.uncertain && !file.overwrites && (undoable === "yes" || isConflict)) {
      items.push(
        <div key={`${key}:uncertain`} className="diff-hunk dim small">
          <Checkbox
            checked={included.has(choiceOf(file))}
            onChange={(event) =>
              onChoices({ ...choices, include: toggle(choices.include, [choiceOf(file)], event.target.checked) })
            }
          >
            {t("Include the changes that may be yours")}
          </Checkbox>
        </div>,
      );
    }
    if (!isOpen(key)) return items;
    if (file.movedFrom !== null) return [...items, note(`${key}:moved`, t("It moves whole, with all that it holds."))];
    const review = reviews.get(key);
    if (!review) return items;
    return [...items, ...("diff" in review ? sides(review, direction) : [note(`${key}:failure`, review.message)])];
  };

  const rowItems = (row: FileRow): ReactElement[] => {
    if (row.type === "file") return row.files.flatMap(fileItems);
    const isGenerated = row.type === "generated";
    // Conflicts are never chosen in bulk, and stay in sight unless a build remakes them.
    const covered = row.files.filter((file) => file.undoable === "yes" || (isGenerated && file.reason === "uncertain"));
    const shown = row.files.filter((file) => isOpen(row.key) || (!isGenerated && file.undoable !== "yes"));
    const name = nameTick(isGenerated ? t("generated files") : (row.files[0]?.movedHead ?? ""));
    return [header(row.key, name, covered, <GroupLabel row={row} />), ...shown.flatMap(fileItems)];
  };

  return (
    <div className="card diffs preview">
      <Virtualizer>{fold(files).flatMap(rowItems)}</Virtualizer>
    </div>
  );
}

function explain(file: ChangedFile): ReactElement[] {
  const { undoable, reason, becauseOf } = file;
  const key = `${keyOf(file)}:why`;
  if (file.overwrites) {
    return [
      <p key={key} className="diff-hunk small overwrites">
        {t("Your edits in this file go. Its history keeps them.")}
      </p>,
    ];
  }
  if (reason === null || reason === "left") return [];
  const why = explainReason(reason, becauseOf);
  return [note(key, undoable === "conflict" ? t("{{why}} Tick it to overwrite it.", { why }) : why)];
}

function sides(review: FileReview, direction: Direction): ReactElement[] {
  const key = `${review.diff.path}:sides`;
  if (review.conflict?.binary) return [note(key, t("This file is not text."))];
  if (review.conflict) {
    return [note(key, t("− is the file now, and + is what overwriting puts there:")), ...diffPieces(review.conflict)];
  }
  const caption = direction === "undo" ? t("The change that is taken back:") : t("The change that comes back:");
  return [note(key, caption), ...reviewPieces(review)];
}
