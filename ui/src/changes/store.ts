import { create } from "zustand";
import { api, type Span, type UndoOutcome, type WriteProgress } from "../api";
import { openPanel } from "../app/store";

/** Work that is over by then shows nothing. */
const POLL_MS = 400;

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

type Writing = { id: symbol; chatId: string; progress: WriteProgress | null };

type Store = {
  /** Rises whenever the journal may have a different answer. */
  revision: number;
  /** The turns that the panel shows, if the user chose them in this chat. */
  shown: { chatId: string; span: Span } | null;
  request: UndoRequest | null;
  done: Done | null;
  /** The chats whose undo, redo or merge is under way. */
  writing: Writing[];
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
  const id = Symbol();
  useChanges.setState(({ writing }) => ({ writing: [...writing, { id, chatId, progress: null }] }));
  const timer = setInterval(() => refreshProgress(chatId), POLL_MS);
  return work.finally(() => {
    clearInterval(timer);
    useChanges.setState(({ writing }) => ({ writing: writing.filter((one) => one.id !== id) }));
    refreshChanges();
  });
}

export async function refreshProgress(chatId: string) {
  // The work's own request reports a failure.
  const progress = await api.writeProgress({ chatId }).catch(() => null);
  useChanges.setState(({ writing }) => ({
    writing: writing.map((one) => (one.chatId === chatId ? { ...one, progress } : one)),
  }));
}

export function useWriting(chatId: string | null): Writing | undefined {
  return useChanges(({ writing }) => writing.find((one) => one.chatId === chatId));
}

/** Shows how `work` went. */
export async function settle(chatId: string, action: Done["action"], work: Promise<UndoOutcome>) {
  const outcome = await whileWriting(chatId, work);
  useChanges.setState({ done: { chatId, action, outcome } });
}
