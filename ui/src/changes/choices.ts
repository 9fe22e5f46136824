/** What the tick beside a file means depends on how that file can be undone. */

import type { ChangedFile, Choices } from "../api";

export const NO_CHOICES: Choices = { only: [], leave: [], include: [], overwrite: [] };

export function ticked(choices: Choices): (file: ChangedFile) => boolean {
  const [leave, overwrite] = [new Set(choices.leave), new Set(choices.overwrite)];
  return ({ path, undoable }) =>
    !leave.has(path) && (undoable === "yes" || (undoable === "conflict" && overwrite.has(path)));
}

/** A tick on an uncertain file only includes it. If it then turns out to conflict, overwriting takes a second one. */
export function tick(choices: Choices, files: ChangedFile[], on: boolean): Choices {
  const paths = (undoable?: ChangedFile["undoable"]) =>
    files.filter((file) => !undoable || file.undoable === undoable).map((file) => file.path);
  return {
    ...choices,
    leave: on ? toggle(choices.leave, paths(), false) : toggle(choices.leave, paths("yes"), true),
    include: toggle(choices.include, paths("ifChosen"), on),
    overwrite: toggle(choices.overwrite, paths("conflict"), on),
  };
}

/** The paths that one tick may include together. What may hold a last copy is always chosen by itself. */
export function uncertainPaths(files: ChangedFile[]): string[] {
  return files
    .filter((file) => file.uncertain && file.undoable !== "notCovered" && file.reason !== "lastCopy")
    .map((file) => file.path);
}

export function includesAll(choices: Choices, paths: string[]): boolean {
  const [leave, include] = [new Set(choices.leave), new Set(choices.include)];
  return paths.every((path) => include.has(path) && !leave.has(path));
}

export function includeAll(choices: Choices, paths: string[], on: boolean): Choices {
  return {
    ...choices,
    leave: on ? toggle(choices.leave, paths, false) : choices.leave,
    include: toggle(choices.include, paths, on),
  };
}

export function toggle(list: string[], paths: string[], on: boolean): string[] {
  const given = new Set(paths);
  return [...list.filter((path) => !given.has(path)), ...(on ? paths : [])];
}

/** Revert acts on a hunk of a file, on a file, or with neither on everything. */
type Revert = { file?: ChangedFile; hunk?: string; branchChanged: boolean };

/** A hunk of a file that stays in place is its own preview: the user is looking at the very lines. */
export function needsPreview({ file, hunk, branchChanged }: Revert): boolean {
  if (hunk !== undefined && file?.kind === "modified") return false;
  if (branchChanged) return true;
  return file !== undefined && (file.undoable !== "yes" || file.uncertain);
}

export function hasHistory(file: ChangedFile): boolean {
  return file.entry !== "folder" && file.movedFrom === null;
}

/** One file, or the files that share a folded row. */
export type FileRow = { key: string; type: "file" | "movedHead" | "generated"; files: ChangedFile[] };

/** A build, or a command that moved git's HEAD, can change thousands of files. Build output comes last. */
export function fold(files: ChangedFile[]): FileRow[] {
  const rows = new Map<string, FileRow>();
  for (const file of files.filter((each) => !each.generated)) {
    const key = file.movedHead === null ? file.path : `\0${file.movedHead}`;
    const row = rows.get(key) ?? { key, type: file.movedHead === null ? "file" : "movedHead", files: [] };
    row.files.push(file);
    rows.set(key, row);
  }
  const generated = files.filter((file) => file.generated);
  if (generated.length > 0) rows.set("\0", { key: "\0", type: "generated", files: generated });
  return [...rows.values()];
}
