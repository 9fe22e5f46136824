import { expect, test } from "vitest";
import { fold, NO_CHOICES, narrowed, tick, ticked } from "./choices";

const file = (undoable, path = undoable, movedHead = null) => ({ path, undoable, movedHead });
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

test("resolving one file leaves all others", () => {
  expect(narrowed(NO_CHOICES, FILES, "conflict").leave).toEqual(["yes", "ifChosen", "notCovered"]);
});

test("the files of a command that moved HEAD share a row", () => {
  const rows = fold([file("yes", "a", "git pull"), file("yes", "git pull"), file("yes", "c", "git pull")]);
  expect(rows.map((row) => row.files.map(({ path }) => path))).toEqual([["a", "c"], ["git pull"]]);
});
