import { t } from "i18next";
import type { ChangedFile, FileDiff } from "../api";
import { Counts, encodingOf, Tags } from "../code/Diff";
import { Literal } from "../kit/Visible";
import type { FileRow } from "./choices";
import { warningOf } from "./reasons";

const PERMISSION_BITS = 0o7777;

export function FileLabel({ file, diff }: { file: ChangedFile; diff?: FileDiff }) {
  const octal = (mode: number) => (mode & PERMISSION_BITS).toString(8);
  const tags = [
    file.movedFrom !== null ? t("moved") : { created: t("new"), deleted: t("deleted"), modified: null }[file.kind],
    file.entry === "link" && t("link"),
    file.modes?.map(octal).join(" → "),
    diff && encodingOf(diff),
    diff?.crlf && "CRLF",
  ];
  const commands = file.commands.join("; ");
  const by = file.edited ? t("partly by {{commands}}", { commands }) : t("by {{commands}}", { commands });
  const warning = warningOf(file);
  return (
    <>
      <span className="row grow file-label">
        <Literal className="wrap" text={nameOf(file)} />
        <Tags tags={tags} />
        {file.commands.length > 0 && (
          <span className="tag clip author" title={by}>
            {by}
          </span>
        )}
        {warning && <span className="warning">{warning}</span>}
      </span>
      <Counts diffs={[file]} />
    </>
  );
}

export function nameOf({ path, entry, movedFrom }: ChangedFile): string {
  const end = entry === "folder" ? "/" : "";
  return movedFrom === null ? `${path}${end}` : `${movedFrom}${end} → ${path}${end}`;
}

export function GroupLabel({ row: { type, files } }: { row: FileRow }) {
  if (type === "generated") {
    return <span className="grow dim">{t("{{count}} generated files", { count: files.length })}</span>;
  }
  return (
    <span className="row grow file-label">
      <span className="fixed">{t("{{count}} files", { count: files.length })}</span>
      <span className="tag clip author">{t("by {{commands}}", { commands: files[0]?.movedHead })}</span>
      <span className="warning">{t("HEAD moved")}</span>
    </span>
  );
}
