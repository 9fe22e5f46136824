import { t } from "i18next";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Virtualizer } from "virtua";
import type { ChangedFile, Choices, Span } from "../api";
import { diffPieces } from "../code/Diff";
import { Checkbox } from "../kit/Field";
import { fold, tick, ticked, toggle } from "./choices";
import { explain, FileLabel, MovedHead } from "./FileLabel";
import { note, reviewPieces } from "./reviewPieces";
import { useReviews } from "./useReviews";

const CONFLICTS_UNFOLDED = 5;

type Props = { chatId: string; span: Span; files: ChangedFile[]; choices: Choices; onChoices: (to: Choices) => void };

export function PreviewList({ chatId, span, files, choices, onChoices }: Props) {
  const [unfolded, setUnfolded] = useState(new Map<string, boolean>());
  const conflicts = files.filter((file) => file.undoable === "conflict").slice(0, CONFLICTS_UNFOLDED);
  const isOpen = (key: string) => unfolded.get(key) ?? conflicts.some((file) => file.path === key);
  const reviews = useReviews(chatId, span, files.map((file) => file.path).filter(isOpen));
  const isTicked = ticked(choices);

  const header = (key: string, name: string, covered: ChangedFile[], label: ReactNode) => (
    <div key={key} className="row diff-file">
      <input
        type="checkbox"
        aria-label={name}
        checked={covered.some(isTicked)}
        disabled={covered.length === 0}
        onChange={(event) => onChoices(tick(choices, covered, event.target.checked))}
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
    </div>
  );

  const fileItems = (file: ChangedFile): ReactElement[] => {
    const { path, undoable } = file;
    const name = undoable === "conflict" ? t("Overwrite {{path}}", { path }) : t("Undo {{path}}", { path });
    const items = [header(path, name, undoable === "notCovered" ? [] : [file], <FileLabel file={file} />)];
    const why = explain(file);
    if (why) items.push(note(`${path}:why`, why));
    if (file.uncertain && (undoable === "yes" || undoable === "conflict")) {
      items.push(
        <div key={`${path}:uncertain`} className="diff-hunk dim small">
          <Checkbox
            checked={choices.include.includes(path)}
            onChange={(event) =>
              onChoices({ ...choices, include: toggle(choices.include, [path], event.target.checked) })
            }
          >
            {t("Also undo what changed while a job or a second command ran")}
          </Checkbox>
        </div>,
      );
    }
    const review = isOpen(path) && reviews.get(path);
    if (!review) return items;
    if (!("diff" in review)) return [...items, note(`${path}:failure`, review.message)];
    if (!review.conflict)
      return [...items, note(`${path}:sides`, t("The change that is taken back:")), ...reviewPieces(review)];
    return [
      ...items,
      note(`${path}:sides`, t("− is the file now, and + is what overwriting puts there:")),
      ...diffPieces(review.conflict),
    ];
  };

  const items = fold(files).flatMap(({ key, movedHead, files }) => {
    if (movedHead === null) return files.flatMap(fileItems);
    // Conflicts and uncertain files are never chosen in bulk.
    const plain = files.filter((file) => file.undoable === "yes");
    const title = header(
      key,
      t("Undo {{path}}", { path: movedHead }),
      plain,
      <MovedHead command={movedHead} files={files} />,
    );
    return [title, ...files.filter((file) => isOpen(key) || file.undoable !== "yes").flatMap(fileItems)];
  });
  return (
    <div className="card diffs">
      <Virtualizer>{items}</Virtualizer>
    </div>
  );
}
