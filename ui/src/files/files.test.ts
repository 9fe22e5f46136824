import { expect, test } from "vitest";
import { cellsOf } from "./cells";
import { placeIn } from "./FileLink";

test.each([
  ["src/app.py:12", { path: "src/app.py", line: 12 }],
  ["./app.py:12-20", { path: "app.py", line: 12 }],
  ["app.rs:3:14", { path: "app.rs", line: 3 }],
  ["文档/说明.md#L4", { path: "文档/说明.md", line: 4 }],
  ["src/app.py", { path: "src/app.py" }],
  ["self.total", null],
  ["127.0.0.1:8000", null],
  ["https://example.com/a.js", null],
  ["//example.com/a.js", null],
])("%s links to %j", (text, place) => {
  expect(placeIn(text)).toEqual(place);
});

test.each(["{", "null", '{"cells": 1}'])("%s is no notebook", (json) => {
  expect(cellsOf(json)).toBeNull();
});

test("a notebook's odd cells are empty, and its HTML gives way to text", () => {
  const outputs = [{ data: { "text/html": "<script></script>", "text/plain": ["a", "b"] } }, 7];
  const cells = cellsOf(JSON.stringify({ cells: [null, { source: { a: 1 }, outputs }] }));
  expect(cells.map((cell) => [cell.source, cell.outputs])).toEqual([
    ["", []],
    ["", [{ text: "ab" }, { text: "" }]],
  ]);
});
