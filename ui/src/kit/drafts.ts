/** What the user has typed into any field and not yet sent or saved. The engine keeps it, so it outlasts a kill. */

import { create } from "zustand";
import { api } from "../api";
import { report } from "./toast";

/** Its owner is a chat's id, a workspace's path, or empty. It is erased with its owner. */
export type DraftKey = `${string}\n${string}`;

/** In the session's storage, what the engine has not confirmed. That outlasts a reload, and no stale copy a kill. */
const UNSAVED = "unsaved:";
/** Version 0.1.0 kept the composer's drafts in the page's own storage. */
const RELEASED = "draft:";

export const useDrafts = create<Partial<Record<DraftKey, string>>>(() => ({}));
const saving = new Set<DraftKey>();

export function draftKey(owner: string | null | undefined, field: string): DraftKey {
  return `${owner ?? ""}\n${field}`;
}

export function readDraft(key: DraftKey): string {
  return useDrafts.getState()[key] ?? "";
}

export function setDraft(key: DraftKey, text: string) {
  if (text === readDraft(key)) return;
  useDrafts.setState({ [key]: text });
  try {
    sessionStorage.setItem(UNSAVED + key, text);
  } catch {
    // It is beyond the storage's 5 MB, and on its way to the engine.
    sessionStorage.removeItem(UNSAVED + key);
  }
  if (!saving.has(key)) report(save(key));
}

export function useDraft(key: DraftKey): [text: string, change: (text: string) => void] {
  return [useDrafts((drafts) => drafts[key]) ?? "", (text) => setDraft(key, text)];
}

/** For a field that starts with some text. Null goes back to that, and an emptied field is a draft too. */
export function useDraftOver(key: DraftKey, original: string): [text: string, change: (text: string | null) => void] {
  const [draft, change] = useDraft(key);
  return [
    draft === "" ? original : draft.slice(1),
    (text) => change(text === null || text === original ? "" : `=${text}`),
  ];
}

/** Hands a draft to `send`. It leaves its field at once, and comes back if that fails. */
export async function sendDraft(key: DraftKey, send: (text: string) => Promise<unknown>) {
  const text = readDraft(key);
  setDraft(key, "");
  try {
    await send(text);
  } catch (failure) {
    setDraft(key, text + readDraft(key));
    throw failure;
  }
}

export async function loadDrafts() {
  const saved = await api.draftList();
  useDrafts.setState(Object.fromEntries(saved.map(({ owner, field, text }) => [draftKey(owner, field), text])));
  for (const [name, text] of Object.entries<string>(sessionStorage)) {
    if (name.startsWith(UNSAVED)) setDraft(name.slice(UNSAVED.length) as DraftKey, text);
  }
  for (const [name, text] of Object.entries<string>(localStorage)) {
    if (!name.startsWith(RELEASED)) continue;
    const key = draftKey(name.slice(RELEASED.length), "message");
    useDrafts.setState({ [key]: readDraft(key) || text });
    report(save(key).then(() => localStorage.removeItem(name)));
  }
}

/** One request at a time for each draft, so that the last text is the one that stays. */
async function save(key: DraftKey) {
  const at = key.lastIndexOf("\n");
  saving.add(key);
  try {
    let text: string;
    do {
      text = readDraft(key);
      await api.draftSet({ owner: key.slice(0, at), field: key.slice(at + 1), text });
    } while (text !== readDraft(key));
    sessionStorage.removeItem(UNSAVED + key);
  } finally {
    saving.delete(key);
  }
}
