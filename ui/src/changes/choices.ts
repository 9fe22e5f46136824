/** What the tick beside a file means depends on how that file can be undone. */

import type { ChangedFile, Choices } from "../api";

export const NO_CHOICES: Choices = { only: [], leave: [], include: [], overwrite: [] };

/** The preview says so, since a choice also reaches what is in a folder, and the other files of a database. */
export function isTicked({ undoable, left, overwrites }: ChangedFile): boolean {
  return !left && (undoable === "yes" || overwrites);
}

/** What names a row to the engine. A move's new path would also name all that was changed or replaced there. */
export function choiceOf({ path, movedFrom }: ChangedFile): string {
  return movedFrom ?? path;
}

/** A tick on an uncertain file only includes it. If it then turns out to conflict, overwriting takes a second one. */
export function tick(choices: Choices, files: ChangedFile[]): Choices {
  const names = (undoable: ChangedFile["undoable"]) => files.filter((file) => file.undoable === undoable).map(choiceOf);
  const leftThrough = files.flatMap((file) => [...withFolders(file.path), ...withFolders(choiceOf(file))]);
  return {
    ...choices,
    leave: toggle(choices.leave, leftThrough, false),
    include: toggle(choices.include, names("ifChosen"), true),
    overwrite: toggle(choices.overwrite, names("conflict"), true),
  };
}

/** A conflict that the user chose to overwrite is a conflict again. Anything else is left. */
export function untick(choices: Choices, files: ChangedFile[]): Choices {
  const overwritten = new Set(choices.overwrite);
  const names = files.map(choiceOf);
  const left = names.filter((name) => !overwritten.has(name));
  return {
    ...choices,
    leave: toggle(choices.leave, left, true),
    overwrite: toggle(choices.overwrite, names, false),
  };
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function withFolders(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, at) => parts.slice(0, at + 1).join("/"));
}

/** The paths that one tick may include together. What may hold a last copy is always chosen by itself. */
export function uncertainPaths(files: ChangedFile[]): string[] {
  return files
    .filter((file) => file.uncertain && file.undoable !== "notCovered" && file.reason !== "lastCopy")
    .map(choiceOf);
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
  // A move can take other rows with it.
  return file !== undefined && (file.undoable !== "yes" || file.uncertain || file.movedFrom !== null);
}

export function hasHistory(file: ChangedFile): boolean {
  return file.entry !== "folder" && file.movedFrom === null;
}

/** Two rows share a path when something was moved over what had been deleted there. */
export function keyOf({ path, kind, movedFrom }: ChangedFile): string {
  return JSON.stringify([path, movedFrom, kind === "deleted"]);
}

/** One file, or the files that share a folded row. */
export type FileRow = { key: string; type: "file" | "movedHead" | "generated"; files: ChangedFile[] };

/** A build, or a command that moved git's HEAD, can change thousands of files. Build output comes last. */
export function fold(files: ChangedFile[]): FileRow[] {
  const rows = new Map<string, FileRow>();
  for (const file of files.filter((each) => !each.generated)) {
    const key = file.movedHead === null ? keyOf(file) : `\0${file.movedHead}`;
    const row = rows.get(key) ?? { key, type: file.movedHead === null ? "file" : "movedHead", files: [] };
    row.files.push(file);
    rows.set(key, row);
  }
  const generated = files.filter((file) => file.generated);
  if (generated.length > 0) rows.set("\0", { key: "\0", type: "generated", files: generated });
  return [...rows.values()];
}
