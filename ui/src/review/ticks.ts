/** Which files and hunks are chosen, for a commit or of an edit that waits for approval. */

import type { CommitPart, Hunk, ReviewFile } from "../api";

/** All of a file, or the ids of some hunks. A hunk that appears later is then not among them. */
export type Ticked = "all" | string[];

export type Ticks = {
  /** Null for a file that can't be chosen. */
  of: (file: ReviewFile) => Ticked | null;
  set: (file: ReviewFile, ticked: Ticked) => void;
};

/** The hunks that can be chosen one by one. None if the file goes only whole. */
export function hunkIds({ renamedFrom, review: { diff } }: ReviewFile): string[] {
  const goesWhole = renamedFrom !== null || diff.kind !== "modified" || diff.binary || diff.omittedLines > 0;
  return goesWhole ? [] : diff.hunks.map((hunk) => hunk.id);
}

export function tickedIds(file: ReviewFile, ticked: Ticked): string[] {
  return hunkIds(file).filter((id) => ticked === "all" || ticked.includes(id));
}

/** A hunk that was corrected has a new id, but starts where it did. */
export function followTicks(ticked: Ticked, earlier: Hunk[], now: Hunk[]): Ticked {
  if (ticked === "all") return ticked;
  const known = new Set(earlier.map((hunk) => hunk.id));
  const starts = new Set(earlier.filter((hunk) => ticked.includes(hunk.id)).map((hunk) => hunk.oldStart));
  const corrected = now.filter((hunk) => !known.has(hunk.id) && starts.has(hunk.oldStart));
  return [...ticked, ...corrected.map((hunk) => hunk.id)];
}

export function withHunk(file: ReviewFile, ticked: Ticked, hunk: string, isOn: boolean): Ticked {
  const others = tickedIds(file, ticked).filter((id) => id !== hunk);
  const ids = isOn ? [...others, hunk] : others;
  return ids.length === hunkIds(file).length ? "all" : ids;
}

export function commitParts(files: ReviewFile[], ticks: Ticks): CommitPart[] {
  return files.flatMap((file): CommitPart[] => {
    const { path, version } = file;
    const ticked = ticks.of(file) ?? [];
    if (ticked === "all") return [{ path, version }];
    const hunks = tickedIds(file, ticked);
    return hunks.length > 0 ? [{ path, version, hunks }] : [];
  });
}
