/** The message that the user is writing, for each chat and for each workspace's next new chat. */

import { useMemo } from "react";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { draftKey, readDraft, setDraft, useDraft } from "../kit/drafts";

/** Whose drafts the composer shows. */
export function useOwner(): string {
  const workspace = useApp((app) => app.state?.workspace?.path);
  return useChat((chat) => chat.id) ?? workspace ?? "";
}

export function shownOwner(): string {
  return useChat.getState().id ?? useApp.getState().state?.workspace?.path ?? "";
}

export function messageKey(owner = shownOwner()) {
  return draftKey(owner, "message");
}

/** As `data:` URLs, which hold no blank. */
export function useImages(owner: string): string[] {
  const [joined] = useDraft(draftKey(owner, "images"));
  return useMemo(() => split(joined), [joined]);
}

export function readImages(owner: string): string[] {
  return split(readDraft(draftKey(owner, "images")));
}

export function changeImages(owner: string, change: (urls: string[]) => string[]) {
  setDraft(draftKey(owner, "images"), [...new Set(change(readImages(owner)))].join(" "));
}

/** Adds a paragraph, and puts the cursor after it. */
export function addToDraft(text: string, images: string[] = [], separator = "\n\n", owner = shownOwner()) {
  const key = messageKey(owner);
  if (text !== "") setDraft(key, [readDraft(key).trimEnd(), text].filter(Boolean).join(separator));
  changeImages(owner, (urls) => [...urls, ...images]);
  document.getElementById("message")?.focus();
}

/** For a message that comes back from the chat or its queue, maybe not for the first time. */
export function returnToDraft(owner: string, text: string, images?: string[]) {
  const isThere = `\n\n${readDraft(messageKey(owner)).trim()}\n\n`.includes(`\n\n${text.trim()}\n\n`);
  addToDraft(isThere ? "" : text, images, "\n\n", owner);
}

export function typeIntoMessage(letter: string) {
  setDraft(messageKey(), readDraft(messageKey()) + letter);
}

/** Takes out what was sent. What was typed or attached meanwhile stays, in the draft of `next`. */
export function removeSent(owner: string, text: string, images: string[], next = owner) {
  const now = readDraft(messageKey(owner));
  const others = readImages(owner).filter((url) => !images.includes(url));
  changeImages(owner, () => []);
  changeImages(next, () => others);
  if (next !== owner) setDraft(messageKey(owner), "");
  setDraft(messageKey(next), now.startsWith(text) ? now.slice(text.length) : now);
}

function split(joined: string): string[] {
  return joined === "" ? [] : joined.split(" ");
}
