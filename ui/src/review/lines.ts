/** A hunk's lines as they are drawn: numbered, in pairs, or without their changes of white space. */

import type { DiffLine, Hunk } from "../api";

/** Lines are coloured together in pieces of this many, so that a comment or a string can span lines. */
const PIECE_LINES = 50;

export type Side = "old" | "new";

export type Line = DiffLine & {
  /** Its number on each side that has it. */
  old: number | null;
  new: number | null;
  /** Also if it is drawn as context, since only its white space changed. */
  isAdded: boolean;
  /** The texts that it is coloured with, and its place among them. */
  piece: string[];
  inPiece: number;
};

export type Pair = [left: Line | null, right: Line | null];

const numbered = new WeakMap<Hunk, Line[]>();

export function linesOf(hunk: Hunk): Line[] {
  const lines = numbered.get(hunk) ?? numberLines(hunk.lines, hunk.oldStart, hunk.newStart);
  numbered.set(hunk, lines);
  return lines;
}

export function numberLines(lines: DiffLine[], oldStart: number, newStart: number): Line[] {
  let nextOld = oldStart;
  let nextNew = newStart;
  let piece: string[] = [];
  return lines.map((line) => {
    if (piece.length === PIECE_LINES) piece = [];
    piece.push(line.text);
    return {
      ...line,
      old: line.kind === "added" ? null : nextOld++,
      new: line.kind === "removed" ? null : nextNew++,
      isAdded: line.kind === "added",
      piece,
      inPiece: piece.length - 1,
    };
  });
}

/** A removed line is on the old side, and any other on the new one. */
export function placeOf(line: Line): { side: Side; line: number } {
  return line.new === null ? { side: "old", line: line.old ?? 0 } : { side: "new", line: line.new };
}

export function pairUp(lines: Line[]): Pair[] {
  const pairs: Pair[] = [];
  for (const { removed, added, context } of runsOf(lines)) {
    for (let at = 0; at < Math.max(removed.length, added.length); at++) {
      pairs.push([removed[at] ?? null, added[at] ?? null]);
    }
    if (context) pairs.push([context, context]);
  }
  return pairs;
}

/** A removed and an added line that differ only in white space become one line of context. */
export function withoutSpaceChanges(lines: Line[]): Line[] {
  const result: Line[] = [];
  for (const { removed, added, context } of runsOf(lines)) {
    const places = new Map<string, number[]>();
    removed.forEach((line, at) => {
      const alike = places.get(squeezed(line)) ?? [];
      alike.push(at);
      places.set(squeezed(line), alike);
    });
    let nextRemoved = 0;
    let unmatched: Line[] = [];
    const flush = (until: number) => {
      for (const line of removed.slice(nextRemoved, until).concat(unmatched)) result.push(line);
      unmatched = [];
      nextRemoved = until + 1;
    };
    for (const line of added) {
      const match = places.get(squeezed(line))?.find((at) => at >= nextRemoved);
      if (match === undefined) {
        unmatched.push(line);
        continue;
      }
      flush(match);
      result.push({ ...line, kind: "context", old: removed[match]?.old ?? null, marks: [], end: undefined });
    }
    flush(removed.length);
    if (context) result.push(context);
  }
  return result;
}

function squeezed(line: Line): string {
  return line.text.replace(/\s+/g, "");
}

/** Neighbouring changed lines, and the line of context that ends them. */
type Run = { removed: Line[]; added: Line[]; context?: Line };

function runsOf(lines: Line[]): Run[] {
  const runs: Run[] = [];
  let run: Run = { removed: [], added: [] };
  for (const line of lines) {
    if (line.kind === "context") {
      runs.push({ ...run, context: line });
      run = { removed: [], added: [] };
    } else {
      run[line.kind].push(line);
    }
  }
  return [...runs, run];
}
