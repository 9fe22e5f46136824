/** Where a new chat is to work. The choice stays with its draft. */

import { create } from "zustand";
import { api, type Mode, type ModelChoice } from "../api";
import { useApp } from "../app/store";
import { draftKey, readDraft, setDraft, useDraft } from "../kit/drafts";

export type Place = { type: "folder" | "worktree" } | { type: "models"; models: ModelChoice[] };

type Message = { text: string; mode: Mode; images?: string[]; effort?: string };

export const useMaking = create(() => ({ isMaking: false }));

function placeKey() {
  return draftKey(useApp.getState().state?.workspace?.path, "place");
}

function parse(draft: string): Place {
  return draft === "" ? { type: "folder" } : JSON.parse(draft);
}

export function usePlace(): [Place, (place: Place) => void] {
  const [draft, change] = useDraft(placeKey());
  return [parse(draft), (place) => change(place.type === "folder" ? "" : JSON.stringify(place))];
}

/** With several models, it gives the first one's chat. */
export async function startChat(message: Message): Promise<{ chatId: string }> {
  const key = placeKey();
  const place = parse(readDraft(key));
  if (place.type === "folder") return api.chatSend({ chatId: null, ...message });
  useMaking.setState({ isMaking: true });
  try {
    if (place.type !== "models") return await api.chatSend({ ...message, worktree: true });
    const { text, mode, images } = message;
    const [chatId = ""] = await api.chatTryModels({ text, mode, images, models: place.models });
    // Each later message would else cost several times as much.
    setDraft(key, "");
    return { chatId };
  } finally {
    useMaking.setState({ isMaking: false });
  }
}
