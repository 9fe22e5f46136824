/** Lays the files of a review out as the rows of one list. */

import type { Hunk, ReviewFile } from "../api";
import { type Anchor, findLine } from "./anchors";
import { type Context, gapAt, type Range } from "./gaps";
import { type Line, linesOf, type Pair, pairUp, placeOf, type Side, withoutSpaceChanges } from "./lines";

/** A comment, a correction or a finding. */
export type Attachment = Anchor & { id: string };

export type Row = { key: string } & (
  | { type: "file" | "summary"; file: ReviewFile }
  | { type: "gap"; file: ReviewFile; range: Range }
  | { type: "hunk"; file: ReviewFile; hunk: Hunk; isHidden: boolean }
  | { type: "line"; file: ReviewFile; line: Line }
  | { type: "pair"; file: ReviewFile; pair: Pair }
  /** Without its line it is under the file's header, and without its file above all files. */
  | { type: "attachment"; file: ReviewFile | null; id: string; line: Line | null }
);

export type RowOptions = {
  isSplit: boolean;
  hidesSpace: boolean;
  /** The side whose text `contexts` hold. */
  side: Side;
  /** By `versionKey`. */
  contexts: Map<string, Context>;
  /** By `fileKey`. */
  folded: Set<string>;
  attachments: Attachment[];
};

/** Two files share a path when something was moved over what had been deleted there. */
export function fileKey({ path, renamedFrom }: ReviewFile): string {
  return `${path}\0${renamedFrom ?? ""}`;
}

export function versionKey({ path, version }: ReviewFile): string {
  return `${version} ${path}`;
}

export function hunkKey(file: ReviewFile, hunk: Hunk): string {
  return `${fileKey(file)}\0${hunk.id}`;
}

export function buildRows(files: ReviewFile[], options: RowOptions): Row[] {
  const lastByPath = new Map(files.map((file) => [file.path, file]));
  const strays = options.attachments.filter(({ path }) => !lastByPath.has(path));
  const rows = files.flatMap((file) => {
    const attachments = options.attachments.filter(({ path }) => lastByPath.get(path) === file);
    const body = options.folded.has(fileKey(file)) ? [] : bodyRows(file, options);
    const header: Row = { type: "file", key: fileKey(file), file };
    return [header, ...attach(file, body, attachments)];
  });
  return [...strays.map(({ id }): Row => ({ type: "attachment", key: id, file: null, id, line: null })), ...rows];
}

function bodyRows(file: ReviewFile, { isSplit, hidesSpace, side, contexts }: RowOptions): Row[] {
  const { diff } = file.review;
  const name = fileKey(file);
  const keyOf = (line: Line | null) => (line ? `${name}\0${Object.values(placeOf(line)).join("")}` : name);
  const lineRows = (lines: Line[]): Row[] => {
    if (!isSplit) return lines.map((line) => ({ type: "line", key: keyOf(line), file, line }));
    return pairUp(lines).map((pair) => ({ type: "pair", key: keyOf(pair[1] ?? pair[0]), file, pair }));
  };
  const gapRows = (index: number) =>
    gapAt(diff, index, side, contexts.get(versionKey(file))).flatMap((part): Row[] =>
      "text" in part ? lineRows([part]) : [{ type: "gap", key: `${name}\0gap${part.from}`, file, range: part }],
    );

  const rows = diff.hunks.flatMap((hunk, index) => {
    const lines = hidesSpace ? withoutSpaceChanges(linesOf(hunk)) : linesOf(hunk);
    const isHidden = hidesSpace && lines.every((line) => line.kind === "context");
    const header: Row = { type: "hunk", key: hunkKey(file, hunk), file, hunk, isHidden };
    return [...gapRows(index), header, ...(isHidden ? [] : lineRows(lines))];
  });
  const isIncomplete = diff.hunks.length === 0 || diff.omittedLines > 0;
  const summary: Row[] = isIncomplete ? [{ type: "summary", key: `${name}\0summary`, file }] : [];
  return [...rows, ...gapRows(diff.hunks.length), ...summary];
}

function attach(file: ReviewFile, body: Row[], attachments: Attachment[]): Row[] {
  if (attachments.length === 0) return body;
  const lines = body.flatMap(linesIn);
  const byLine = new Map<Line | null, Row[]>();
  for (const attachment of attachments) {
    const { id } = attachment;
    const line = findLine(attachment, lines, file.version);
    byLine.set(line, [...(byLine.get(line) ?? []), { type: "attachment", key: id, file, id, line }]);
  }
  const under = (line: Line | null) => byLine.get(line) ?? [];
  return [...under(null), ...body.flatMap((row) => [row, ...linesIn(row).flatMap(under)])];
}

export function linesIn(row: Row): Line[] {
  if (row.type === "line") return [row.line];
  if (row.type !== "pair") return [];
  const [left, right] = row.pair;
  return (left === right ? [left] : [left, right]).filter((line) => line !== null);
}
