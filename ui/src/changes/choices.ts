/** What the tick beside a file means depends on how that file can be undone. */

import type { ChangedFile, Choices } from "../api";

export const NO_CHOICES: Choices = { leave: [], include: [], overwrite: [] };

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
    leave: toggle(choices.leave, paths(), !on),
    include: toggle(choices.include, paths("ifChosen"), on),
    overwrite: toggle(choices.overwrite, paths("conflict"), on),
  };
}

/** Leaves out every file but `only`. */
export function narrowed(choices: Choices, files: ChangedFile[], only: string | undefined): Choices {
  if (only === undefined) return choices;
  return {
    ...choices,
    leave: toggle(
      choices.leave,
      files.map((file) => file.path).filter((path) => path !== only),
      true,
    ),
  };
}

export function toggle(list: string[], paths: string[], on: boolean): string[] {
  const given = new Set(paths);
  return [...list.filter((path) => !given.has(path)), ...(on ? paths : [])];
}

/** A command that moved git's HEAD can change thousands of files, so they share a row. */
export function fold(files: ChangedFile[]): { key: string; movedHead: string | null; files: ChangedFile[] }[] {
  const rows = new Map<string, ReturnType<typeof fold>[number]>();
  for (const file of files) {
    const key = file.movedHead === null ? file.path : `\0${file.movedHead}`;
    const row = rows.get(key) ?? { key, movedHead: file.movedHead, files: [] };
    row.files.push(file);
    rows.set(key, row);
  }
  return [...rows.values()];
}
