import { t } from "i18next";
import type { ChangedFile, FileDiff } from "../api";
import { Counts } from "../code/Diff";
import { Literal } from "../kit/Visible";

const PERMISSION_BITS = 0o7777;

export function FileLabel({ file, diff }: { file: ChangedFile; diff?: FileDiff }) {
  const octal = (mode: number) => (mode & PERMISSION_BITS).toString(8);
  const tags = [
    { created: t("new"), deleted: t("deleted"), modified: null }[file.kind],
    file.entry === "link" && t("link"),
    file.modes?.map(octal).join(" → "),
    diff?.encoding,
    diff?.crlf && "CRLF",
  ];
  const by = t("by {{commands}}", { commands: file.commands.join("; ") });
  const warning = { yes: null, ifChosen: t("uncertain"), conflict: t("conflict"), notCovered: t("no copy") }[
    file.undoable
  ];
  return (
    <>
      <Literal className="wrap changed-path" text={file.entry === "folder" ? `${file.path}/` : file.path} />
      {tags.map(
        (tag) =>
          tag && (
            <span key={tag} className="tag">
              {tag}
            </span>
          ),
      )}
      {file.commands.length > 0 && (
        <span className="tag clip author" title={by}>
          {by}
        </span>
      )}
      {warning && <span className="warning">{warning}</span>}
      <span className="grow" />
      <Counts diffs={[file]} />
    </>
  );
}

export function MovedHead({ command, files }: { command: string; files: ChangedFile[] }) {
  return (
    <>
      <span className="fixed">{t("{{count}} files", { count: files.length })}</span>
      <span className="tag clip author">{t("by {{commands}}", { commands: command })}</span>
      <span className="warning">{t("moved HEAD")}</span>
      <span className="grow" />
    </>
  );
}

/** Why a file is not simply undone. */
export function explain({ undoable }: ChangedFile): string | null {
  return {
    yes: null,
    ifChosen: t("It changed while a job or a second command ran, so the change may be yours."),
    conflict: t("The same lines changed again since. It stays as it is, unless you choose to overwrite it."),
    notCovered: t("There is no copy: it is too large or ignored, or its copy gave way to newer ones."),
  }[undoable];
}
