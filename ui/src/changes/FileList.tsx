import { t } from "i18next";
import { Check, ChevronDown, ChevronRight, Undo2 } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { VList } from "virtua";
import type { ChangedFile, Hunk, Span } from "../api";
import type { NumberedLine } from "../code/Diff";
import { addToDraft } from "../composer/drafts";
import { Button, IconButton } from "../kit/Button";
import { fold } from "./choices";
import { explain, FileLabel, MovedHead } from "./FileLabel";
import { note, reviewPieces } from "./reviewPieces";
import { askToUndo } from "./store";
import { useReviews } from "./useReviews";

/** Each acts on a hunk of a file, on a file, or with neither on everything. */
export type Verdicts = {
  keep: (path?: string, hunk?: string) => void;
  revert: (path?: string, hunk?: string) => void;
  canKeep: boolean;
  canRevert: boolean;
};

type Props = { chatId: string; span: Span; files: ChangedFile[]; verdicts: Verdicts };

export function FileList({ chatId, span, files, verdicts }: Props) {
  const [unfolded, setUnfolded] = useState(new Map<string, boolean>());
  const first = files.find((file) => !file.kept && !file.movedHead)?.path;
  const isOpen = (key: string) => unfolded.get(key) ?? key === first;
  const reviews = useReviews(chatId, span, files.map((file) => file.path).filter(isOpen));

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
    const review = reviews.get(path);
    const diff = review && "diff" in review ? review.diff : undefined;
    const resolve = () => askToUndo({ type: "undo", chatId, span, only: path });
    const title = header(
      path,
      <FileLabel file={file} diff={diff} />,
      <FileVerdicts file={file} verdicts={verdicts} onResolve={resolve} />,
    );
    if (!isOpen(path) || !review) return [title];
    if (!("diff" in review)) return [title, note(`${path}:failure`, review.message)];
    const why = explain(file);
    const hunkActions = ({ id }: Hunk) => (
      <>
        {file.undoable !== "conflict" && (
          <Button disabled={!verdicts.canRevert} onClick={() => verdicts.revert(path, id)}>
            {t("Revert")}
          </Button>
        )}
        <Button disabled={!verdicts.canKeep || review.keptHunks.includes(id)} onClick={() => verdicts.keep(path, id)}>
          {review.keptHunks.includes(id) ? t("Kept") : t("Keep")}
        </Button>
      </>
    );
    const onComment = (line: NumberedLine) => addToDraft(quote(path, line));
    return [title, ...(why ? [note(`${path}:why`, why)] : []), ...reviewPieces(review, { hunkActions, onComment })];
  };

  const items = fold(files).flatMap(({ key, movedHead, files }) => {
    if (movedHead === null) return files.flatMap(fileItems);
    return [
      header(key, <MovedHead command={movedHead} files={files} />),
      ...(isOpen(key) ? files.flatMap(fileItems) : []),
    ];
  });
  return <VList className="grow changed-files">{items}</VList>;
}

function FileVerdicts({ file, verdicts, onResolve }: { file: ChangedFile; verdicts: Verdicts; onResolve: () => void }) {
  if (file.kept) return <span className="small good fixed">{t("Kept")}</span>;
  return (
    <span className="file-verdicts">
      <IconButton
        icon={Undo2}
        label={t("Revert {{path}}", { path: file.path })}
        disabled={!verdicts.canRevert || file.undoable === "notCovered"}
        onClick={() => (file.undoable === "conflict" ? onResolve() : verdicts.revert(file.path))}
      />
      <IconButton
        icon={Check}
        label={t("Keep {{path}}", { path: file.path })}
        disabled={!verdicts.canKeep}
        onClick={() => verdicts.keep(file.path)}
      />
    </span>
  );
}

function quote(path: string, { kind, number, text }: NumberedLine): string {
  const place = kind === "removed" ? t("{{path}}, removed line {{number}}", { path, number }) : `${path}:${number}`;
  return `${place}\n> ${text.trim()}\n`;
}
