/** The unchanged lines around hunks, of which the user can open any part. */

import type { FileDiff, Hunk } from "../api";
import { type Line, linesOf, numberLines, type Side } from "./lines";

/** A hunk that ends with fewer lines of context than this ends its file. */
const CONTEXT_LINES = 3;

/** Both ends are line numbers, and inside it. It ends at infinity while the file's length is unknown. */
export type Range = { from: number; to: number };

/** The text of one side of a file, and the parts of it that were opened. */
export type Context = { text: string[]; opened: Range[] };

/** The gap above the hunk at `index`, or below the last one, by the numbers of `side`. */
export function gapAt(diff: FileDiff, index: number, side: Side, context?: Context): (Line | Range)[] {
  const above = diff.hunks[index - 1];
  const below = diff.hunks[index];
  if (diff.kind !== "modified") return [];
  if (!below && (!above || diff.omittedLines > 0 || endsFile(above))) return [];

  const start = above ? endOf(above) : { old: 1, new: 1 };
  const end = below && { old: below.oldStart, new: below.newStart };
  const last = end ? end[side] - 1 : (context?.text.length ?? Infinity);
  if (!context) return start[side] <= last ? [{ from: start[side], to: last }] : [];

  const reference = end ?? start;
  const parts: (Line | Range)[][] = [];
  let next = start[side];
  for (const range of context.opened.toSorted((a, b) => a.from - b.from)) {
    const from = Math.max(range.from, next);
    const to = Math.min(range.to, last);
    if (from > to) continue;
    if (from > next) parts.push([{ from: next, to: from - 1 }]);
    const lines = context.text.slice(from - 1, to).map((text) => ({ kind: "context" as const, text, marks: [] }));
    const distance = from - reference[side];
    parts.push(numberLines(lines, reference.old + distance, reference.new + distance));
    next = to + 1;
  }
  if (next <= last) parts.push([{ from: next, to: last }]);
  return parts.flat();
}

/** The numbers of the line after a hunk. */
function endOf(hunk: Hunk): Record<Side, number> {
  const lines = linesOf(hunk);
  const lastOn = (side: Side) => lines.findLast((line) => line[side] !== null)?.[side] ?? 0;
  return { old: lastOn("old") + 1, new: lastOn("new") + 1 };
}

function endsFile(hunk: Hunk): boolean {
  return hunk.lines.slice(-CONTEXT_LINES).some((line) => line.kind !== "context");
}
