/** What the user has typed and not sent, for each chat. It survives a reload and a restart. */

import { create } from "zustand";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";

const useDrafts = create<Record<string, string>>(() => ({}));

/** Images as `data:` URLs. They are too large for the storage, so they last until the window closes. */
const useImages = create<Record<string, string[]>>(() => ({}));
const NO_IMAGES: string[] = [];

export function useDraftImages(key: string): string[] {
  return useImages((images) => images[key]) ?? NO_IMAGES;
}

export function changeImages(key: string, change: (urls: string[]) => string[]) {
  useImages.setState((images) => ({ [key]: [...new Set(change(images[key] ?? []))] }));
}

function keyOf(chatId: string | null, workspace: string | undefined): string {
  return `draft:${chatId ?? workspace}`;
}

export function useDraft(): [text: string, key: string] {
  const key = keyOf(
    useChat((chat) => chat.id),
    useApp((app) => app.state?.workspace?.path),
  );
  return [useDrafts((drafts) => drafts[key]) ?? readDraft(key), key];
}

export function readDraft(key: string): string {
  return useDrafts.getState()[key] ?? localStorage.getItem(key) ?? "";
}

export function setDraft(key: string, text: string) {
  useDrafts.setState({ [key]: text });
  localStorage.removeItem(key);
  try {
    if (text !== "") localStorage.setItem(key, text);
  } catch {
    // A draft beyond the storage's 5 MB is kept in memory only.
  }
}

/** Adds a paragraph to the draft of the chat in view, and puts the cursor after it. */
export function addToDraft(text: string, images: string[] = [], separator = "\n\n") {
  const key = keyOf(useChat.getState().id, useApp.getState().state?.workspace?.path);
  if (text !== "") setDraft(key, [readDraft(key).trimEnd(), text].filter(Boolean).join(separator));
  changeImages(key, (urls) => [...urls, ...images]);
  document.getElementById("message")?.focus();
}
