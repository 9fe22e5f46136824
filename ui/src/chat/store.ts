/** The chat in view: its stored transcript, continued by live events. */

import { create } from "zustand";
import { api, type Mode, type Transcript, type Update } from "../api";
import { useApp } from "../app/store";
import { draftKey, readDraft, setDraft, useDraft } from "../kit/drafts";
import { report } from "../kit/toast";
import { startChat } from "../worktrees/place";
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

/** A transcript that was asked for ahead, and all the updates since. */
type Loaded = { transcript: Transcript; meanwhile: Update[] };

export async function openChat(id: string | null, loaded?: Loaded) {
  if (id === null || id !== useChat.getState().id) useChat.setState({ id, view: EMPTY, seq: 0, earlier: undefined });
  sessionStorage.setItem(REMEMBERED, id ?? "");
  early = null;
  openings++;
  if (id === null) return;
  const mine = loaded?.meanwhile ?? [];
  early = mine;
  try {
    const { seq, events, earlier } = loaded?.transcript ?? (await api.chatOpen({ chatId: id, paged: true }));
    if (early !== mine) return;
    openings++;
    useChat.setState({ seq, earlier, view: reduce(EMPTY, events, Date.now()) });
    if (earlier !== undefined) report(loadTotals(id, earlier));
  } finally {
    if (early === mine) {
      early = null;
      receiveForShown(mine);
    }
  }
}

/** For when the numbers of its events start anew. It stays in view meanwhile. */
export function reloadChat() {
  useChat.setState({ seq: 0 });
  return openChat(useChat.getState().id);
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
  receiveForShown(batch);
}

function receiveForShown(batch: Update[]) {
  const { id, view, seq } = useChat.getState();
  const fresh = batch.filter((envelope) => id !== null && envelope.chatId === id && envelope.seq > seq);
  const last = fresh.at(-1);
  if (!last) return;
  const events = fresh.map((envelope) => envelope.event);
  if (early) early.push(...fresh);
  else if (events.some((event) => event.type === "rewound")) report(openChat(id));
  else useChat.setState({ seq: last.seq, view: reduce(view, events, Date.now()) });
}

type Sending = {
  /** Null for a new chat. Without it, the one in view. */
  chatId?: string | null;
  mode?: Mode;
  images?: string[];
  /** Gets the id of a new chat that is about to be shown. */
  onStored?: (shown?: string) => void;
};

export async function send(text: string, { chatId = useChat.getState().id, mode, images, onStored }: Sending = {}) {
  const [opening, modeKey, effortKey] = [openings, newChatsMode(), newChatsEffort()];
  const effort = (chatId === null && readDraft(effortKey)) || undefined;
  mode ??= chatId === null ? (readDraft(modeKey) as Mode) || defaultMode() : await ownMode(chatId);
  const message = { text, mode, images, effort };
  const sent = await (chatId === null ? startChat(message) : api.chatSend({ chatId, ...message }));
  const opensIt = chatId === null && opening === openings;
  if (chatId === null) {
    setDraft(modeKey, "");
    setDraft(effortKey, "");
  }
  onStored?.(opensIt ? sent.chatId : undefined);
  // The message is stored by now, so a failure to show it must not pass for a failure to send it.
  if (opensIt) await openChat(sent.chatId).catch((error) => report(Promise.reject(error)));
}

export async function setMode(mode: Mode) {
  const { id } = useChat.getState();
  if (id === null) setDraft(newChatsMode(), mode);
  else await api.chatSetMode({ chatId: id, mode });
}

export function useMode(): Mode {
  const fallback = useApp((app) => app.state?.defaultMode ?? "ask");
  const [drafted] = useDraft(newChatsMode());
  return useChat(({ id, view }) => (id === null ? (drafted as Mode) : view.mode)) || fallback;
}

export function defaultMode(): Mode {
  return useApp.getState().state?.defaultMode ?? "ask";
}

/** The mode that the user chose for a message stays with its draft. */
function newChatsMode() {
  return draftKey(useApp.getState().state?.workspace?.path, "mode");
}

export function newChatsEffort() {
  return draftKey(useApp.getState().state?.workspace?.path, "effort");
}

/** A chat that is no longer in view, or not yet loaded, must not get the default in place of its own. */
async function ownMode(chatId: string): Promise<Mode> {
  const { id, view } = useChat.getState();
  if (id === chatId && view.mode) return view.mode;
  const { events } = await api.chatOpen({ chatId, paged: true });
  return reduce(EMPTY, events, 0).mode ?? defaultMode();
}
