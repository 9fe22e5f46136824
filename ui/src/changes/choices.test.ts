import { expect, test } from "vitest";
import {
  fold,
  includeAll,
  includesAll,
  isTicked,
  NO_CHOICES,
  needsPreview,
  tick,
  uncertainPaths,
  untick,
} from "./choices";

const PLAIN = { uncertain: false, movedFrom: null, left: false, overwrites: false };
const file = (undoable, path = undoable, movedHead = null) => ({ ...PLAIN, path, undoable, movedHead });
const FILES = ["yes", "ifChosen", "conflict", "notCovered"].map((undoable) => file(undoable));

test("at first only the files that are safe to undo are ticked", () => {
  expect(FILES.filter(isTicked)).toEqual([file("yes")]);
});

test("a tick shows what the preview leaves or overwrites, whichever choice led to that", () => {
  expect(isTicked({ ...file("yes"), left: true })).toBe(false);
  expect(isTicked({ ...file("conflict"), overwrites: true })).toBe(true);
});

test.each([
  ["yes", untick, { leave: ["yes"] }],
  ["ifChosen", tick, { include: ["ifChosen"] }],
  ["conflict", tick, { overwrite: ["conflict"] }],
])("a click on a %s file chooses what it shows", (undoable, click, chosen) => {
  expect(click(NO_CHOICES, [file(undoable)])).toEqual({ ...NO_CHOICES, ...chosen });
});

test("a tick keeps the preview to its files, and an unticked conflict is a conflict again", () => {
  const narrow = { ...NO_CHOICES, only: ["conflict"] };
  const overwriting = tick(narrow, [file("conflict")]);
  expect(overwriting.only).toEqual(["conflict"]);
  expect(untick(overwriting, [file("conflict")])).toEqual(narrow);
});

test("a conflict that is overwritten for the sake of another can be unticked", () => {
  const choices = { ...NO_CHOICES, overwrite: ["app.db"] };
  expect(untick(choices, [file("conflict", "app.db-wal")])).toEqual({ ...choices, leave: ["app.db-wal"] });
});

test("a file that was left with its folder can be ticked again", () => {
  const choices = { ...NO_CHOICES, leave: ["a", "a/bb"] };
  expect(tick(choices, [file("yes", "a/b/c")]).leave).toEqual(["a/bb"]);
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
  expect(includesAll(untick(all, [file("yes", "a")]), paths)).toBe(false);
});

test.each([
  ["everything", {}, false],
  ["everything on another branch", { branchChanged: true }, true],
  ["a plain file", { file: file("yes") }, false],
  ["a plain file on another branch", { file: file("yes"), branchChanged: true }, true],
  ["a partly uncertain file", { file: { ...file("yes"), uncertain: true } }, true],
  ["an uncertain file", { file: file("ifChosen") }, true],
  ["a move", { file: { ...file("yes"), movedFrom: "old" } }, true],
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
