import { expect, test } from "vitest";
import { findLine } from "./anchors";
import { parseFindings } from "./findings";
import { gapAt } from "./gaps";
import { linesOf, pairUp, withoutSpaceChanges } from "./lines";
import { reviewMessage, scopeIn } from "./request";
import { buildRows } from "./rows";
import { commitParts, followTicks, withHunk } from "./ticks";
import { entriesOf, inTreeOrder } from "./tree";

const KINDS = { " ": "context", "+": "added", "-": "removed" };
const hunk = (oldStart, newStart, ...lines) => ({
  id: `at ${newStart}`,
  oldStart,
  newStart,
  lines: lines.map((line) => ({ kind: KINDS[line[0]], text: line.slice(1), marks: [] })),
});
const file = (path, ...hunks) => ({
  path,
  version: "v",
  renamedFrom: null,
  review: { diff: { kind: "modified", omittedLines: 0, hunks } },
});
const TWO_HUNKS = file("a", hunk(5, 5, " a", "+b", " c"), hunk(20, 21, "-d", " e", " f", " g"));

test("removed and added lines face each other, and the longer side faces nothing", () => {
  const pairs = pairUp(linesOf(hunk(1, 1, " a", "-b", "+c", "+d", " e", "-f")));
  expect(pairs.map((pair) => pair.map((line) => line?.text ?? "_").join(""))).toEqual(["aa", "bc", "_d", "ee", "f_"]);
});

test("a line that was only indented becomes context with both its numbers", () => {
  const lines = withoutSpaceChanges(linesOf(hunk(1, 1, "-a", "-b", "+if x:", "+  a", "+  c")));
  expect(lines.map((line) => [line.kind, line.old, line.new])).toEqual([
    ["added", null, 1],
    ["context", 1, 2],
    ["removed", 2, null],
    ["added", null, 3],
  ]);
});

test("there are gaps above, between and below hunks", () => {
  expect([0, 1, 2].flatMap((index) => gapAt(TWO_HUNKS.review.diff, index, "new"))).toEqual([
    { from: 1, to: 4 },
    { from: 8, to: 20 },
    { from: 24, to: Infinity },
  ]);
});

test.each([
  ["new", [8, 9], 20],
  ["old", [9, 10], 19],
])("a line opened from the %s side has both its numbers", (side, [old, now], last) => {
  const context = { text: Array.from({ length: 30 }, (_, at) => `${at + 1}`), opened: [{ from: 9, to: 9 }] };
  expect(gapAt(TWO_HUNKS.review.diff, 1, side, context)).toMatchObject([
    { to: 8 },
    { text: "9", old, new: now },
    { from: 10, to: last },
  ]);
});

test("a comment follows its text to the nearest line that has it", () => {
  const lines = linesOf(hunk(1, 1, " x", "+a", "+b", "+c", " x", "-gone"));
  expect(findLine({ side: "new", line: 4, quote: "x" }, lines, "v2").new).toBe(5);
  expect(findLine({ side: "new", line: 9, quote: "x", version: "v2" }, lines, "v2")).toBeNull();
  expect(findLine({ side: "new", line: 4, quote: "gone" }, lines, "v2")).toBeNull();
  expect(findLine({ side: "new", line: 4 }, lines, "v2").text).toBe("c");
});

test("a comment that lost its line or its file is still shown", () => {
  const attachments = [
    { id: "on", path: "a", side: "new", line: 1, quote: "b" },
    { id: "no line", path: "a", side: "new", line: 1, quote: "gone" },
    { id: "no file", path: "z", side: "new", line: 1, quote: "b" },
  ];
  const rows = buildRows([TWO_HUNKS], { side: "new", contexts: new Map(), folded: new Set(), attachments });
  const shown = rows.map((row) => row.id ?? row.line?.text ?? row.type);
  expect(shown.slice(0, 8)).toEqual(["no file", "file", "no line", "gap", "hunk", "a", "b", "on"]);
});

test.each([
  ["src/a.py:12: Off by one.", "src/a.py", "Off by one."],
  ["- `src/a.py:12`: `x` is unused.", "src/a.py", "`x` is unused."],
  ["1. **./src/a.py:12-14:** Slow.", "src/a.py", "Slow."],
  ["* **`src/a.py:12`** — **Bug** here", "src/a.py", "**Bug** here"],
  ["Found one.\n\nmy notes.md:12: First.\n  Second.\n\nThat is all.", "my notes.md", "First.\nSecond."],
])("%j is a finding", (report, path, text) => {
  expect(parseFindings(report, new Set(["my notes.md"]))).toEqual([{ path, side: "new", line: 12, text }]);
});

test("prose with a time in it is no finding", () => {
  expect(parseFindings("It ran at 12:30: fine.", new Set())).toEqual([]);
});

test("a commit takes the ticked hunks, and a file whole once all are ticked", () => {
  const partsOf = (ticked) => commitParts([TWO_HUNKS], { of: () => ticked });
  const some = withHunk(TWO_HUNKS, "all", "at 5", false);
  expect(partsOf(some)).toEqual([{ path: "a", version: "v", hunks: ["at 21"] }]);
  expect(partsOf(withHunk(TWO_HUNKS, some, "at 5", true))).toEqual([{ path: "a", version: "v" }]);
  expect(partsOf(["a hunk that is gone"])).toEqual([]);
});

test("the tree has folders first, and joins those that hold only a folder", () => {
  const files = inTreeOrder(["a.txt", "src/x/b.rs", "src/x/y/c.rs"].map((path) => file(path)));
  expect(entriesOf(files, new Set()).map(({ name }) => name)).toEqual(["src/x", "y", "c.rs", "b.rs", "a.txt"]);
  expect(entriesOf(files, new Set(["src/x/"])).map(({ name }) => name)).toEqual(["src/x", "a.txt"]);
});

test.each([
  { type: "uncommitted" },
  { type: "branch", base: "main" },
  { type: "changes", chatId: "c", span: { type: "turn", turn: 3 } },
])("the message that asks for a review of %j names that scope", (scope) => {
  expect(scopeIn({ text: reviewMessage(scope), turn: 9 }, "c")).toEqual(scope);
});

test("a corrected hunk keeps its tick, and one that was not ticked gets none", () => {
  const hunks = (...ids) => ids.map((id, at) => ({ id, oldStart: 10 * at }));
  expect(followTicks(["a"], hunks("a", "b"), hunks("a2", "b2"))).toEqual(["a", "a2"]);
});
