/** Dropped and pasted files go into the draft, where the user sees all that will be sent. */

import type { ClipboardEvent } from "react";
import { type Attachment, api } from "../api";
import { report } from "../kit/toast";
import { addToDraft, shownOwner } from "./drafts";

let pasting: Promise<unknown> = Promise.resolve();
let filesInText = 0;

/** Reading the clipboard takes a moment, and Enter can come first. True if a file joined the text meanwhile. */
export async function pasted(): Promise<boolean> {
  const before = filesInText;
  await pasting.catch(() => {});
  return filesInText > before;
}

/** Takes all that it can, and then fails with the first refusal. */
export async function attach(attachments: Attachment[], owner = shownOwner()) {
  for (const each of attachments) {
    if (each.type === "image") addToDraft("", [each.url], "", owner);
    if (each.type === "path") addToDraft(`${mention(each.path)} `, [], " ", owner);
    if (each.type === "text") addToDraft(fenced(each.name, each.text), [], "\n\n", owner);
    if (each.type === "path" || each.type === "text") filesInText++;
  }
  const refused = attachments.find((each) => each.type === "refused");
  if (refused) throw refused.failure;
}

/** WebKitGTK's paste event carries neither images nor paths, so for all but plain text the backend reads the clipboard. */
export function paste(event: ClipboardEvent) {
  const { types } = event.clipboardData;
  const text = event.clipboardData.getData("text/plain");
  if (text !== "" && !types.includes("Files") && !types.includes("text/uri-list")) return;
  event.preventDefault();
  pasting = pasteOther(text, shownOwner());
  report(pasting);
}

async function pasteOther(text: string, owner: string) {
  const files = await api.clipboardFiles();
  if (files.length > 0) return attach(files, owner);
  // Spreadsheets offer a picture of their cells beside the text. This way of inserting keeps the field's undo.
  if (text !== "") return void document.execCommand("insertText", false, text);
  const png = await api.clipboardImage();
  if (png) addToDraft("", [`data:image/png;base64,${png}`], "", owner);
}

export function mention(path: string): string {
  return /\s/.test(path) ? `@"${path}"` : `@${path}`;
}

function fenced(name: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${name}:\n${fence}\n${text.replace(/\n$/, "")}\n${fence}\n`;
}
