import { t } from "i18next";
import { Check, ChevronDown, ChevronRight, Undo2 } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { VList } from "virtua";
import { api, type ChangedFile, type Hunk, type Span } from "../api";
import type { NumberedLine } from "../code/Diff";
import { addToDraft } from "../composer/drafts";
import { HistoryButton } from "../history/HistoryButton";
import { Button, IconButton } from "../kit/Button";
import { fold, hasHistory, keyOf } from "./choices";
import { FileLabel, GroupLabel, nameOf } from "./FileLabel";
import { explainReason } from "./reasons";
import { note, reviewPieces } from "./reviewPieces";
import { useReviews } from "./useReviews";
import type { Verdicts } from "./useVerdicts";

type Props = { chatId: string; span: Span; files: ChangedFile[]; verdicts: Verdicts };

export function FileList({ chatId, span, files, verdicts }: Props) {
  const [unfolded, setUnfolded] = useState(new Map<string, boolean>());
  const first = files.find((file) => !file.kept && !file.movedHead && !file.generated);
  const isOpen = (key: string) => unfolded.get(key) ?? (first !== undefined && key === keyOf(first));
  const reviews = useReviews((path) => api.changesReview({ chatId, span, path }), files, isOpen);

  const header = (key: string, label: ReactNode, actions?: ReactNode) => (
    <div key={key} className="row diff-file changed-file">
      <button
        type="button"
        className="row grow"
        aria-expanded={isOpen(key)}
        onClick={() => setUnfolded(new Map(unfolded).set(key, !isOpen(key)))}
      >
        {isOpen(key) ? <ChevronDown /> : <ChevronRight />}
        {label}
      </button>
      {actions}
    </div>
  );

  const fileItems = (file: ChangedFile): ReactElement[] => {
    const { path } = file;
    const key = keyOf(file);
    const review = reviews.get(key);
    const diff = review && "diff" in review ? review.diff : undefined;
    const title = header(
      key,
      <FileLabel file={file} diff={diff} />,
      <span className="row file-verdicts">
        {hasHistory(file) && <HistoryButton path={path} />}
        <FileVerdicts file={file} verdicts={verdicts} />
      </span>,
    );
    if (!isOpen(key)) return [title];
    const items = [title];
    if (file.movedFrom !== null) items.push(note(`${key}:moved`, t("It was moved whole, with all that it holds.")));
    if (file.reason !== null) items.push(note(`${key}:why`, explainReason(file.reason, file.becauseOf)));
    if (!review) return items;
    if (!("diff" in review)) return [...items, note(`${key}:failure`, review.message)];
    const hunkActions = ({ id }: Hunk) => (
      <>
        {file.undoable !== "notCovered" && (
          <Button disabled={!verdicts.canRevert} onClick={() => verdicts.revert(file, id)}>
            {t("Revert")}
          </Button>
        )}
        <Button disabled={!verdicts.canKeep || review.keptHunks.includes(id)} onClick={() => verdicts.keep(file, id)}>
          {review.keptHunks.includes(id) ? t("Kept") : t("Keep")}
        </Button>
      </>
    );
    const onComment = (line: NumberedLine) => addToDraft(quote(path, line));
    return [...items, ...reviewPieces(review, { hunkActions, onComment, marksErrors: true })];
  };

  const items = fold(files).flatMap((row) => {
    if (row.type === "file") return row.files.flatMap(fileItems);
    return [header(row.key, <GroupLabel row={row} />), ...(isOpen(row.key) ? row.files.flatMap(fileItems) : [])];
  });
  return <VList className="grow changed-files">{items}</VList>;
}

function FileVerdicts({ file, verdicts }: { file: ChangedFile; verdicts: Verdicts }) {
  if (file.kept) return <span className="small good fixed">{t("Kept")}</span>;
  return (
    <>
      <IconButton
        icon={Undo2}
        label={t("Revert {{path}}", { path: nameOf(file) })}
        disabled={!verdicts.canRevert}
        onClick={() => verdicts.revert(file)}
      />
      <IconButton
        icon={Check}
        label={t("Keep {{path}}", { path: nameOf(file) })}
        disabled={!verdicts.canKeep}
        onClick={() => verdicts.keep(file)}
      />
    </>
  );
}

function quote(path: string, { kind, number, text }: NumberedLine): string {
  const place = kind === "removed" ? t("{{path}}, removed line {{number}}", { path, number }) : `${path}:${number}`;
  return `${place}\n> ${text.trim()}\n`;
}
