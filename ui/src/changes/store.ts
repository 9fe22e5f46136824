import { create } from "zustand";
import type { Span, UndoOutcome } from "../api";
import { openPanel } from "../app/store";

export const WHOLE_CHAT: Span = { type: "chat" };

export type UndoRequest = { chatId: string } & (
  | { type: "undo"; span: Span; only?: string[] }
  /** Revert was pressed on `path`, or without one on everything, and needs a look first. `only` has no kept file. */
  | { type: "revert"; span: Span; only: string[]; path?: string }
  | { type: "redo" }
  | { type: "rewind" | "edit"; turn: number; text: string; images?: string[] }
);

/** What was last taken back or brought back, and how that went. */
export type Done = { chatId: string; action: "undo" | "rewind" | "redo"; outcome: UndoOutcome };

type Store = {
  /** Rises whenever the journal may have a different answer. */
  revision: number;
  /** The turns that the panel shows, if the user chose them in this chat. */
  shown: { chatId: string; span: Span } | null;
  request: UndoRequest | null;
  done: Done | null;
  /** The chats whose undo, redo or merge is under way. */
  writing: string[];
};

export const useChanges = create<Store>(() => ({ revision: 0, shown: null, request: null, done: null, writing: [] }));

export function refreshChanges() {
  useChanges.setState(({ revision }) => ({ revision: revision + 1 }));
}

export function review(chatId: string, span: Span) {
  useChanges.setState({ shown: { chatId, span } });
  openPanel("changes");
}

export function askToUndo(request: UndoRequest | null) {
  useChanges.setState({ request });
}

/** Shows the progress of `work`. Even one that failed may have changed files. */
export function whileWriting<Result>(chatId: string, work: Promise<Result>): Promise<Result> {
  useChanges.setState(({ writing }) => ({ writing: [...writing, chatId] }));
  return work.finally(() => {
    useChanges.setState(({ writing }) => ({ writing: writing.filter((id) => id !== chatId) }));
    refreshChanges();
  });
}

/** Shows how `work` went. */
export async function settle(chatId: string, action: Done["action"], work: Promise<UndoOutcome>) {
  const outcome = await whileWriting(chatId, work);
  useChanges.setState({ done: { chatId, action, outcome } });
}
