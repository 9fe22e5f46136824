/** Turns a chat's events into rows. A stored chat and a live one take the same path. */

import type { CallState, ChatEvent, ContextUse, Failure, Finish, Mode, Notice, Queued, Todo } from "../api";
import { addCost, addUsage, NO_USAGE, type Usage, type Used } from "./usage";

type EventOf<Type> = Extract<ChatEvent, { type: Type }>;

export type Call = {
  kind: "call";
  id: string;
  name: string;
  /** `arriving` while only `draft`, the start of the arguments' JSON, is known. */
  state: CallState | "arriving";
  draft: string;
  arguments: unknown;
  /** The end of what a command has printed so far. */
  output: string;
  result: EventOf<"toolResult"> | null;
  /** The chat of the sub-task that it started. */
  taskId?: string;
};

export type Row =
  | { kind: "user"; text: string; turn: number; images?: string[] }
  | { kind: "steered"; text: string; images?: string[] }
  | { kind: "woken" }
  | { kind: "instructions"; paths: string[] }
  | { kind: "compacted"; summary: string | null; byModel: boolean }
  | { kind: "text"; text: string }
  | { kind: "reasoning"; text: string; ms: number | null }
  | Call
  | { kind: "notice"; text: string; notice?: Notice }
  | { kind: "error"; failure: Failure }
  /** `turn` is null if the record that opened it is damaged, or if the turn went on. */
  | { kind: "end"; turn: number | null; reason: Finish; planned?: boolean; usage: Usage };

export type RowOf<Kind> = Extract<Row, { kind: Kind }>;
export type Retry = EventOf<"retry"> & { until: number };

export type Context = { tokens: number; window: number; parts: ContextUse };

export type View = {
  rows: Row[];
  /** How many rows of earlier pages were put in front, so that a row can keep its key. */
  prepended: number;
  mode: Mode | null;
  running: boolean;
  turn: number;
  /** The index of the current reply's first row. */
  replyStart: number;
  retry: Retry | null;
  turnUsage: Usage;
  usage: Usage;
  /** What the last reply left in the model's window. Null again once that is compacted. */
  context: Context | null;
  compacting: boolean;
  /** What a slow model is busy with. */
  progress: Progress | null;
  /** Null until a list has been seen. */
  todos: Todo[] | null;
  queue: Queued[];
  /** The instruction files that have a row. */
  instructions: string[];
};

export type Progress = Extract<ChatEvent, { type: "progress" }>;

export const EMPTY: View = {
  rows: [],
  prepended: 0,
  mode: null,
  running: false,
  turn: 0,
  replyStart: 0,
  retry: null,
  turnUsage: NO_USAGE,
  usage: NO_USAGE,
  context: null,
  compacting: false,
  progress: null,
  todos: null,
  queue: [],
  instructions: [],
};

const KEPT_OUTPUT = 32_000;

/** Rows that the events leave alone keep their identity, so they are not drawn again. */
export function reduce(before: View, events: ChatEvent[], now: number): View {
  const view = { ...before, rows: [...before.rows] };
  for (const event of events) apply(view, event, now);
  return view;
}

/** Puts the rows of the page before in front. */
export function prepend(view: View, events: ChatEvent[]): View {
  const { rows } = reduce(EMPTY, events, 0);
  return {
    ...view,
    rows: [...rows, ...view.rows],
    prepended: view.prepended + rows.length,
    replyStart: view.replyStart + rows.length,
  };
}

/** Counts in the cost and the checklist of all pages before the first that was loaded. */
export function withTotals(view: View, events: ChatEvent[]): View {
  const { usage, todos } = reduce({ ...EMPTY, usage: view.usage }, events, 0);
  return { ...view, usage, todos: view.todos ?? todos };
}

function apply(view: View, event: ChatEvent, now: number): void {
  if (event.type !== "mode" && event.type !== "queue") {
    view.retry = null;
    view.compacting = event.type === "compacting";
    view.progress = event.type === "progress" ? event : null;
  }
  switch (event.type) {
    case "mode":
      view.mode = event.mode;
      break;
    case "user":
      view.rows.push({ kind: "user", text: event.text, turn: event.turn, images: event.images });
      Object.assign(view, { running: true, turn: event.turn, turnUsage: NO_USAGE, replyStart: view.rows.length });
      break;
    case "woken":
      wake(view);
      break;
    case "steered":
      view.rows.push({ kind: "steered", text: event.text, images: event.images });
      break;
    case "queue":
      view.queue = event.messages;
      break;
    case "instructions":
      addInstructions(view, event.path);
      break;
    case "compacted":
      view.rows.push({ kind: "compacted", summary: event.summary, byModel: event.byModel });
      Object.assign(view, { context: null, replyStart: view.rows.length });
      if (event.byModel) spend(view, event.costUsd);
      break;
    case "task":
      changeCall(view, event.id, () => ({ taskId: event.chatId }));
      break;
    case "step":
      dropFromReply(view, isArriving);
      view.replyStart = view.rows.length;
      break;
    case "text":
    case "reasoning":
      appendText(view, event.type, event.text);
      break;
    case "retry":
      dropFromReply(view, (row) => row.kind !== "notice");
      view.retry = { ...event, until: now + event.waitMs };
      break;
    case "toolCallDelta":
      growCall(view, event.id, (call) => ({ name: event.name, draft: call.draft + event.text }));
      break;
    case "toolCall":
      growCall(view, event.id, () => ({ name: event.name, draft: "", arguments: event.arguments, state: "scheduled" }));
      break;
    case "toolState":
      changeCall(view, event.id, () => ({ state: event.state }));
      break;
    case "toolOutput":
      changeCall(view, event.id, (call) => ({ output: (call.output + event.text).slice(-KEPT_OUTPUT) }));
      break;
    case "toolResult":
      changeCall(view, event.id, () => ({ state: event.state, output: "", result: event }));
      if (event.display?.type === "todos") view.todos = event.display.todos;
      if (event.display?.type === "task") count(view, event.display);
      break;
    case "usage":
      endReply(view, event);
      break;
    case "notice":
      view.rows.push({ kind: "notice", text: event.text, notice: event.notice });
      break;
    case "error":
      view.rows.push({ kind: "error", failure: { code: event.code, message: event.message } });
      break;
    case "finished":
      dropFromReply(view, isArriving);
      endTurn(view, event);
      break;
    case "compacting":
    case "progress":
    case "chat":
    case "approval":
    case "approvalClosed":
    case "rewound":
      break;
    default:
      event satisfies never;
  }
}

function addInstructions(view: View, path: string) {
  if (view.instructions.includes(path)) return;
  view.instructions = [...view.instructions, path];
  const last = view.rows.at(-1);
  if (last?.kind === "instructions") view.rows[view.rows.length - 1] = { ...last, paths: [...last.paths, path] };
  else view.rows.push({ kind: "instructions", paths: [path] });
}

function spend(view: View, costUsd: number | null) {
  view.turnUsage = addCost(view.turnUsage, costUsd);
  view.usage = addCost(view.usage, costUsd);
}

function count(view: View, used: Used) {
  view.turnUsage = addUsage(view.turnUsage, used);
  view.usage = addUsage(view.usage, used);
}

function endTurn(view: View, { reason, planned }: EventOf<"finished">) {
  view.rows.push({ kind: "end", turn: view.running ? view.turn : null, reason, planned, usage: view.turnUsage });
  Object.assign(view, { running: false, turnUsage: NO_USAGE });
}

/** The turn gets a second end, and only that one shows its changes. */
function wake(view: View) {
  const at = view.rows.findLastIndex((row) => row.kind === "end");
  const end = view.rows[at];
  if (end?.kind === "end") view.rows[at] = { ...end, turn: null };
  view.rows.push({ kind: "woken" });
  Object.assign(view, { running: true, replyStart: view.rows.length });
}

function appendText(view: View, kind: "text" | "reasoning", text: string) {
  const last = view.rows.length > view.replyStart ? view.rows.at(-1) : undefined;
  if (last?.kind === kind) view.rows[view.rows.length - 1] = { ...last, text: last.text + text };
  else view.rows.push(kind === "text" ? { kind, text } : { kind, text, ms: null });
}

function growCall(view: View, id: string, change: (call: Call) => Partial<Call>) {
  if (changeCall(view, id, change, isArriving)) return;
  const call: Call = {
    kind: "call",
    id,
    name: "",
    state: "arriving",
    draft: "",
    arguments: null,
    output: "",
    result: null,
  };
  view.rows.push({ ...call, ...change(call) });
}

/** Ids repeat from reply to reply, so only the current one is searched. */
function changeCall(
  view: View,
  id: string,
  change: (call: Call) => Partial<Call>,
  fits = (call: Call) => call.result === null,
): boolean {
  for (let at = view.replyStart; at < view.rows.length; at++) {
    const row = view.rows[at];
    if (row?.kind === "call" && row.id === id && fits(row)) {
      view.rows[at] = { ...row, ...change(row) };
      return true;
    }
  }
  return false;
}

function endReply(view: View, usage: EventOf<"usage">) {
  dropFromReply(view, isArriving);
  const reply = view.rows.splice(view.replyStart);
  view.rows.push(...reply.map((row) => (row.kind === "reasoning" ? { ...row, ms: usage.reasoningMs } : row)));
  count(view, usage);
  const tokens = usage.inputTokens + usage.outputTokens;
  view.context = usage.contextWindow ? { tokens, window: usage.contextWindow, parts: usage.context } : null;
}

function dropFromReply(view: View, unwanted: (row: Row) => boolean) {
  view.rows.push(...view.rows.splice(view.replyStart).filter((row) => !unwanted(row)));
}

function isArriving(row: Row): boolean {
  return row.kind === "call" && row.state === "arriving";
}
