import { expect, test } from "vitest";
import { fold, includeAll, includesAll, NO_CHOICES, needsPreview, tick, ticked, uncertainPaths } from "./choices";

const file = (undoable, path = undoable, movedHead = null) => ({ path, undoable, movedHead, uncertain: false });
const FILES = ["yes", "ifChosen", "conflict", "notCovered"].map((undoable) => file(undoable));

test("at first only the files that are safe to undo are ticked", () => {
  expect(FILES.filter(ticked(NO_CHOICES))).toEqual([file("yes")]);
});

test.each([
  ["yes", false, { leave: ["yes"] }],
  ["ifChosen", true, { include: ["ifChosen"] }],
  ["conflict", true, { overwrite: ["conflict"] }],
])("ticking a %s file %s chooses %j", (undoable, on, chosen) => {
  expect(tick(NO_CHOICES, [file(undoable)], on)).toEqual({ ...NO_CHOICES, ...chosen });
});

test("an uncertain file that turns out to conflict is not overwritten by the same tick", () => {
  expect(ticked(tick(NO_CHOICES, [file("ifChosen", "a")], true))(file("conflict", "a"))).toBe(false);
});

test("a tick keeps the preview to its files, and an unticked conflict is a conflict again", () => {
  const narrow = { ...NO_CHOICES, only: ["conflict"] };
  const overwriting = tick(narrow, [file("conflict")], true);
  expect(overwriting.only).toEqual(["conflict"]);
  expect(tick(overwriting, [file("conflict")], false)).toEqual(narrow);
});

test("one tick includes all uncertain files, but no last copy, and overwrites nothing", () => {
  const uncertain = (undoable, path, reason) => ({ ...file(undoable, path), uncertain: true, reason });
  const paths = uncertainPaths([
    file("yes"),
    uncertain("ifChosen", "a", "uncertain"),
    uncertain("ifChosen", "a.gz", "lastCopy"),
    uncertain("conflict", "b", "changedSince"),
    uncertain("notCovered", "c", "noCopy"),
  ]);
  const all = includeAll({ ...NO_CHOICES, leave: ["yes", "a"] }, paths, true);
  expect(all).toEqual({ ...NO_CHOICES, leave: ["yes"], include: ["a", "b"] });
  expect(includesAll(all, paths)).toBe(true);
  expect(includesAll(tick(all, [file("yes", "a")], false), paths)).toBe(false);
});

test.each([
  ["everything", {}, false],
  ["everything on another branch", { branchChanged: true }, true],
  ["a plain file", { file: file("yes") }, false],
  ["a plain file on another branch", { file: file("yes"), branchChanged: true }, true],
  ["a partly uncertain file", { file: { ...file("yes"), uncertain: true } }, true],
  ["an uncertain file", { file: file("ifChosen") }, true],
  ["a conflict", { file: file("conflict") }, true],
  ["a file without a copy", { file: file("notCovered") }, true],
  ["a hunk of an uncertain file", { file: { ...file("ifChosen"), kind: "modified" }, hunk: "h" }, false],
  ["the hunk that is an uncertain new file", { file: { ...file("ifChosen"), kind: "created" }, hunk: "h" }, true],
])("whether reverting %s needs a preview", (_, revert, needed) => {
  expect(needsPreview({ branchChanged: false, ...revert })).toBe(needed);
});

test("generated files share the last row", () => {
  const generated = (path) => ({ ...file("yes", path), generated: true });
  const rows = fold([generated("dist/a"), file("yes", "main.c"), generated("out/b")]);
  expect(rows.map((row) => [row.type, row.files.length])).toEqual([
    ["file", 1],
    ["generated", 2],
  ]);
});

test("the files of a command that moved HEAD share a row", () => {
  const rows = fold([file("yes", "a", "git pull"), file("yes", "git pull"), file("yes", "c", "git pull")]);
  expect(rows.map((row) => row.files.map(({ path }) => path))).toEqual([["a", "c"], ["git pull"]]);
});
