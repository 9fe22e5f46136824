import { expect, test } from "vitest";
import { call, delta, finished, result, step, text, usage, user } from "../test/events";
import { argument } from "./rows/calls";
import { EMPTY, reduce } from "./transcript";
import { describeCost, describeTokens } from "./usage";

const view = (...events) => reduce(EMPTY, events, 1_000);
const outline = ({ rows }) =>
  rows.map((row) => (row.kind === "call" ? `${row.id} ${row.state}` : (row.text ?? row.kind)));
const retry = { type: "retry", attempt: 1, maxAttempts: 5, waitMs: 3_000, message: "Overloaded" };
const notice = { type: "notice", text: "note" };

const LIVE = [
  user("hi"),
  step,
  { type: "reasoning", text: "hm" },
  text("lost"),
  retry,
  { type: "reasoning", text: "hm" },
  text("Let "),
  text("me"),
  delta("a", '{"pa'),
  delta("a", 'th":"x"}'),
  call("a", "read_file", { path: "x" }),
  usage({ reasoningMs: 40 }),
  { type: "toolState", id: "a", state: "executing" },
  { type: "toolOutput", id: "a", text: "out" },
  result("a"),
  step,
  text("Done"),
  usage(),
  finished(),
];
const STORED = [
  user("hi"),
  step,
  { type: "reasoning", text: "hm" },
  text("Let me"),
  call("a", "read_file", { path: "x" }),
  usage({ reasoningMs: 40 }),
  result("a"),
  step,
  text("Done"),
  usage(),
  finished(),
];

test("a live turn, batched anywhere, ends as its stored transcript does", () => {
  expect(outline(view(...STORED))).toEqual(["hi", "hm", "Let me", "a success", "Done", "end"]);
  for (let cut = 0; cut <= LIVE.length; cut++) {
    expect(reduce(view(...LIVE.slice(0, cut)), LIVE.slice(cut), 1_000)).toEqual(view(...STORED));
  }
});

test.each([
  [
    "a retry drops the failed attempt and keeps notices",
    [text("a"), delta("x", "{"), notice, retry, text("b")],
    ["note", "b"],
  ],
  ["a retry leaves earlier replies alone", [text("a"), usage(), step, text("b"), retry], ["a"]],
  ["two replies' texts stay apart", [text("a"), usage(), step, text("b")], ["a", "b"]],
  ["a call shows while its arguments arrive", [delta("x", "{")], ["x arriving"]],
  ["a call that the length limit cut goes", [delta("x", "{"), usage()], []],
  ["a call that Stop cut goes", [delta("x", "{"), finished("stopped")], ["end"]],
  [
    "interleaved calls stay apart",
    [delta("x", "{"), delta("y", "{"), delta("x", "}"), call("x"), call("y"), result("y")],
    ["x scheduled", "y success"],
  ],
  ["a later reply can reuse an id", [call("x"), usage(), result("x"), step, call("x")], ["x success", "x scheduled"]],
  ["a result for no call changes nothing", [result("x")], []],
])("%s", (_, events, rows) => {
  expect(outline(view(user("hi"), step, ...events))).toEqual(["hi", ...rows]);
});

test("a retry counts down until the next attempt says something", () => {
  expect(view(user("hi"), step, retry).retry.until).toBe(4_000);
  expect(view(user("hi"), step, retry, text("a")).retry).toBeNull();
});

test("a batch leaves the old view as it was, and shares the rows that it did not touch", () => {
  const before = view(user("hi"), step, text("a"));
  const after = reduce(before, [text("b")], 0);
  expect([outline(before), outline(after)]).toEqual([
    ["hi", "a"],
    ["hi", "ab"],
  ]);
  expect(after.rows[0]).toBe(before.rows[0]);
});

test("a flood of output keeps only its end", () => {
  const flood = Array.from({ length: 100 }, (_, at) => ({
    type: "toolOutput",
    id: "x",
    text: `${"y".repeat(9_000)}${at}`,
  }));
  const { output } = view(step, call("x"), ...flood).rows[0];
  expect([output.length, output.slice(-3)]).toEqual([32_000, "y99"]);
});

test.each([
  [[0.02, 0.05], "$0.07"],
  [[0], "$0.00"],
  [[0.001], "<$0.01"],
  [[null], "cost unknown"],
  [[0.5, null], "$0.50 + unknown"],
])("replies that cost %j show as %s", (costs, shown) => {
  expect(describeCost(view(...costs.map((costUsd) => usage({ costUsd }))).usage)).toBe(shown);
});

test("usage adds up for each turn and for the chat", () => {
  const chat = view(user("a"), usage(), finished(), user("b", 2), usage({ cachedTokens: 80 }), usage(), finished());
  expect(describeTokens(chat.rows.at(-1).usage)).toBe("200 tokens in · 80 cached · 20 out");
  expect(describeTokens(chat.usage)).toBe("300 tokens in · 80 cached · 30 out");
});

test("an argument can be read wherever its JSON is cut", () => {
  const json = String.raw`{"command": "a \"b\"\n\u00e9\\"}`;
  const whole = JSON.parse(json).command;
  const seen = [...json].map((_, at) => argument(view(delta("x", json.slice(0, at + 1))).rows[0], "command") ?? "");
  expect(seen.filter((start) => !whole.startsWith(start))).toEqual([]);
  expect(seen.at(-1)).toBe(whole);
});

test.each([[null], ["text"], [{ path: 7 }], [{ path: { a: 1 } }]])("the arguments %j name no path", (args) => {
  expect(argument(view(call("x", "read_file", args)).rows[0], "path")).toBeUndefined();
});

test("summaries and sub-tasks add to the cost", () => {
  const events = [
    user("go"),
    step,
    call("a", "new_task"),
    usage({ costUsd: 1 }),
    result("a", { display: { type: "task", chatId: "child", report: "", costUsd: 2 } }),
    { type: "compacted", summary: "Notes", byModel: true, costUsd: 4 },
    { type: "compacted", summary: null, byModel: false, costUsd: null },
  ];
  expect(reduce(EMPTY, events, 0).usage).toMatchObject({ knownUsd: 7, unpriced: 0 });
});

test("a sub-task's tokens count in its turn", () => {
  const display = { type: "task", costUsd: 1, inputTokens: 700, outputTokens: 70, cachedTokens: 0 };
  const events = [user("Go"), step, call("a", "new_task"), usage(), result("a", { display }), finished()];
  expect(reduce(EMPTY, events, 0).rows.at(-1).usage).toMatchObject({ inputTokens: 800, outputTokens: 80 });
});
