/** The chat in view: its stored transcript, continued by live events. */

import { create } from "zustand";
import { api, type Mode, type Update } from "../api";
import { useApp } from "../app/store";
import { report } from "../kit/toast";
import { receiveForTasks } from "./tasks";
import { EMPTY, prepend, reduce, type View, withTotals } from "./transcript";

const REMEMBERED = "chat";
/** Adding up reads the whole log, so it waits until the last page is drawn. */
const TOTALS_AFTER_MS = 1_000;

type Store = {
  /** Null for a new chat, which exists only from its first message on. */
  id: string | null;
  view: View;
  /** The last event that `view` holds. */
  seq: number;
  /** Where the page before `view` ends, if there is one. */
  earlier?: number;
};

export const useChat = create<Store>(() => ({ id: null, view: EMPTY, seq: 0 }));

/** The events that came while the transcript was loading; null when none is. */
let early: Update[] | null = null;

/** What loads late belongs to one opening of a chat, and is dropped after the next. */
let openings = 0;

export async function openChat(id: string | null) {
  if (id === null || id !== useChat.getState().id) useChat.setState({ id, view: EMPTY, seq: 0, earlier: undefined });
  sessionStorage.setItem(REMEMBERED, id ?? "");
  early = null;
  openings++;
  if (id === null) return;
  const mine: Update[] = [];
  early = mine;
  try {
    const { seq, events, earlier } = await api.chatOpen({ chatId: id, paged: true });
    if (early !== mine) return;
    openings++;
    useChat.setState({ seq, earlier, view: reduce(EMPTY, events, Date.now()) });
    if (earlier !== undefined) report(loadTotals(id, earlier));
  } finally {
    if (early === mine) {
      early = null;
      receive(mine);
    }
  }
}

async function loadTotals(id: string, end: number) {
  const opening = openings;
  await new Promise((resolve) => setTimeout(resolve, TOTALS_AFTER_MS));
  if (opening !== openings) return;
  const events = await api.chatTotals({ chatId: id, end });
  if (opening === openings) useChat.setState(({ view }) => ({ view: withTotals(view, events) }));
}

export async function loadEarlier() {
  const [{ id, earlier: end }, opening] = [useChat.getState(), openings];
  if (id === null || end === undefined) return;
  const { events, earlier } = await api.chatPage({ chatId: id, end });
  const now = useChat.getState();
  if (opening !== openings || now.earlier !== end) return;
  useChat.setState({ earlier: earlier ?? undefined, view: prepend(now.view, events) });
}

/** The chat that was in view before the page reloaded. */
export function rememberedChat(): string | null {
  return sessionStorage.getItem(REMEMBERED);
}

export function receive(batch: Update[]) {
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

export async function send(
  text: string,
  mode: Mode = useChat.getState().view.mode ?? defaultMode(),
  images?: string[],
) {
  const { id } = useChat.getState();
  const { chatId } = await api.chatSend({ chatId: id, text, mode, images });
  // The message is stored by now, so a failure to show it must not pass for a failure to send it.
  if (id === null && useChat.getState().id === null)
    await openChat(chatId).catch((error) => report(Promise.reject(error)));
}

export async function setMode(mode: Mode) {
  const { id, view } = useChat.getState();
  if (id === null) useChat.setState({ view: { ...view, mode } });
  else await api.chatSetMode({ chatId: id, mode });
}

export function useMode(): Mode {
  const fallback = useApp((app) => app.state?.defaultMode ?? "ask");
  return useChat((chat) => chat.view.mode) ?? fallback;
}

export function defaultMode(): Mode {
  return useApp.getState().state?.defaultMode ?? "ask";
}
