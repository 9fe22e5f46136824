import "../changes/changes.css";
import { t } from "i18next";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { Virtualizer } from "virtua";
import type { Clash, Merge, MergedFile } from "../api";
import { Counts, diffPieces, encodingOf, Tags } from "../code/Diff";
import { fileSize } from "../kit/format";
import { Literal } from "../kit/Visible";

/** `choice` gives the controls for a file that has a conflict. */
type Props = { merge: Merge; choice?: (file: MergedFile) => ReactNode };

/** What a worktree or a rehearsal would change in the user's folder. What is in `.git` or a cache is folded. */
export function IncomingFiles({ merge, choice }: Props) {
  const [unfolded, setUnfolded] = useState<string[]>([]);
  const rows: ReactElement[] = [];
  const folders = new Map<string, MergedFile[]>();
  const addFile = (file: MergedFile) => {
    rows.push(<FileRow key={`file:${file.path}`} file={file} choice={file.clash && choice?.(file)} />);
    if (file.diff && !file.diff.binary && !file.left) rows.push(...diffPieces(file.diff));
  };
  for (const file of merge.files) {
    if (file.bulk === null || file.clash) addFile(file);
    else folders.get(file.bulk)?.push(file) ?? folders.set(file.bulk, [file]);
  }
  for (const [folder, files] of folders) {
    const isOpen = unfolded.includes(folder);
    const toggle = () => setUnfolded(isOpen ? unfolded.filter((other) => other !== folder) : [...unfolded, folder]);
    rows.push(
      <button
        key={`bulk:${folder}`}
        type="button"
        className="row diff-file bulk"
        aria-expanded={isOpen}
        onClick={toggle}
      >
        {isOpen ? <ChevronDown /> : <ChevronRight />}
        <Literal className="grow wrap" text={`${folder}/`} />
        <span className="dim fixed">{t("{{count}} files", { count: files.length })}</span>
      </button>,
    );
    if (isOpen) files.forEach(addFile);
  }
  if (merge.unlisted > 0) {
    rows.push(
      <p key="unlisted" className="diff-hunk dim">
        {t("{{count}} more files changed, and are not listed.", { count: merge.unlisted })}
      </p>,
    );
  }
  return (
    <div className="card diffs incoming" tabIndex={0}>
      <Virtualizer>{rows}</Virtualizer>
    </div>
  );
}

function FileRow({ file, choice }: { file: MergedFile; choice: ReactNode }) {
  const { path, entry, diff, clash } = file;
  const tags = [
    { created: t("new"), deleted: t("deleted"), modified: null }[file.kind],
    entry === "link" && t("link"),
    file.modes?.map((mode) => mode.toString(8)).join(" → "),
    diff && encodingOf(diff),
    entry === "file" && (!diff || diff.binary) && fileSize(file.size),
    file.isMerged && t("merged with your changes"),
  ];
  return (
    <div className="row diff-file">
      <span className="row grow file-label">
        <Literal className="wrap" text={entry === "folder" ? `${path}/` : path} />
        <Tags tags={tags} />
        {clash && <span className="warning shrinks">{explain(clash)}</span>}
      </span>
      {diff && !file.left && <Counts diffs={[diff]} />}
      {choice}
    </div>
  );
}

function explain(clash: Clash): string {
  return {
    sameLines: t("You changed the same lines"),
    bothChanged: t("You changed it too, and it can't be merged by lines"),
    deletedHere: t("You deleted or moved it"),
    deletedThere: t("You changed it, and it would be deleted"),
    unsettled: t("It still has conflict markers"),
    readOnly: t("Its folder is read-only"),
    inTheWay: t("Something else is in its way"),
    database: t("This database is open, or has a log of another version"),
    noRoom: t("It is too large for the undo budget"),
    protected: t("Commands may not write git's hooks and settings"),
  }[clash];
}
