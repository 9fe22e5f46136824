/** The chat in view: its stored transcript, continued by live events. */

import { create } from "zustand";
import { api, type Envelope, type Mode } from "../api";
import { useApp } from "../app/store";
import { report } from "../kit/toast";
import { receiveForTasks } from "./tasks";
import { EMPTY, reduce, type View } from "./transcript";

const REMEMBERED = "chat";

type Store = {
  /** Null for a new chat, which exists only from its first message on. */
  id: string | null;
  view: View;
  /** The last event that `view` holds. */
  seq: number;
};

export const useChat = create<Store>(() => ({ id: null, view: EMPTY, seq: 0 }));

/** The events that came while the transcript was loading; null when none is. */
let early: Envelope[] | null = null;

export async function openChat(id: string | null) {
  if (id === null || id !== useChat.getState().id) useChat.setState({ id, view: EMPTY, seq: 0 });
  sessionStorage.setItem(REMEMBERED, id ?? "");
  early = null;
  if (id === null) return;
  const mine: Envelope[] = [];
  early = mine;
  try {
    const { seq, events } = await api.openChat(id);
    if (early === mine) useChat.setState({ seq, view: reduce(EMPTY, events, Date.now()) });
  } finally {
    if (early === mine) {
      early = null;
      receive(mine);
    }
  }
}

/** The chat that was in view before the page reloaded. */
export function rememberedChat(): string | null {
  return sessionStorage.getItem(REMEMBERED);
}

export function receive(batch: Envelope[]) {
  receiveForTasks(batch);
  const { id, view, seq } = useChat.getState();
  const fresh = batch.filter((envelope) => id !== null && envelope.chatId === id && envelope.seq > seq);
  const last = fresh.at(-1);
  if (!last) return;
  const events = fresh.map((envelope) => envelope.event);
  if (early) early.push(...fresh);
  else if (events.some((event) => event.type === "rewound")) report(openChat(id));
  else useChat.setState({ seq: last.seq, view: reduce(view, events, Date.now()) });
}

export async function send(text: string, mode: Mode = useChat.getState().view.mode ?? defaultMode()) {
  const { id } = useChat.getState();
  const { chatId } = await api.send(id, text, mode);
  // The message is stored by now, so a failure to show it must not pass for a failure to send it.
  if (id === null && useChat.getState().id === null)
    await openChat(chatId).catch((error) => report(Promise.reject(error)));
}

export async function setMode(mode: Mode) {
  const { id, view } = useChat.getState();
  if (id === null) useChat.setState({ view: { ...view, mode } });
  else await api.setMode(id, mode);
}

export function useMode(): Mode {
  const fallback = useApp((app) => app.state?.defaultMode ?? "ask");
  return useChat((chat) => chat.view.mode) ?? fallback;
}

export function defaultMode(): Mode {
  return useApp.getState().state?.defaultMode ?? "ask";
}
