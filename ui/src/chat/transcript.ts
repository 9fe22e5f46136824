/** Turns a chat's events into rows. A stored chat and a live one take the same path. */

import type { CallState, ChatEvent, Failure, Finish, Mode } from "../api";
import { addUsage, NO_USAGE, type Usage } from "./usage";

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
};

export type Row =
  | { kind: "user"; text: string; turn: number }
  | { kind: "text"; text: string }
  | { kind: "reasoning"; text: string; ms: number | null }
  | Call
  | { kind: "notice"; text: string }
  | { kind: "error"; failure: Failure }
  | { kind: "end"; turn: number; reason: Finish; usage: Usage };

export type RowOf<Kind> = Extract<Row, { kind: Kind }>;
export type Retry = EventOf<"retry"> & { until: number };

export type View = {
  rows: Row[];
  mode: Mode | null;
  running: boolean;
  turn: number;
  /** The index of the current reply's first row. */
  replyStart: number;
  retry: Retry | null;
  turnUsage: Usage;
  usage: Usage;
  /** How much of the model's window the last reply filled, from 0 to 1. */
  contextFill: number | null;
};

export const EMPTY: View = {
  rows: [],
  mode: null,
  running: false,
  turn: 0,
  replyStart: 0,
  retry: null,
  turnUsage: NO_USAGE,
  usage: NO_USAGE,
  contextFill: null,
};

const KEPT_OUTPUT = 32_000;

/** Rows that the events leave alone keep their identity, so they are not drawn again. */
export function reduce(before: View, events: ChatEvent[], now: number): View {
  const view = { ...before, rows: [...before.rows] };
  for (const event of events) apply(view, event, now);
  return view;
}

function apply(view: View, event: ChatEvent, now: number): void {
  if (event.type !== "mode") view.retry = null;
  switch (event.type) {
    case "mode":
      view.mode = event.mode;
      break;
    case "user":
      view.rows.push({ kind: "user", text: event.text, turn: event.turn });
      Object.assign(view, { running: true, turn: event.turn, turnUsage: NO_USAGE, replyStart: view.rows.length });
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
      break;
    case "usage":
      endReply(view, event);
      break;
    case "notice":
      view.rows.push({ kind: "notice", text: event.text });
      break;
    case "error":
      view.rows.push({ kind: "error", failure: { code: event.code, message: event.message } });
      break;
    case "finished":
      dropFromReply(view, isArriving);
      view.rows.push({ kind: "end", turn: view.turn, reason: event.reason, usage: view.turnUsage });
      view.running = false;
      break;
    case "chat":
    case "approval":
    case "approvalClosed":
    case "rewound":
      break;
    default:
      event satisfies never;
  }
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
  view.turnUsage = addUsage(view.turnUsage, usage);
  view.usage = addUsage(view.usage, usage);
  view.contextFill = usage.contextWindow ? (usage.inputTokens + usage.outputTokens) / usage.contextWindow : null;
}

function dropFromReply(view: View, unwanted: (row: Row) => boolean) {
  view.rows.push(...view.rows.splice(view.replyStart).filter((row) => !unwanted(row)));
}

function isArriving(row: Row): boolean {
  return row.kind === "call" && row.state === "arriving";
}
