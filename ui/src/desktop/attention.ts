import { t } from "i18next";
import { api, type ChatEvent, type Update } from "../api";
import { refreshChats, useApp } from "../app/store";
import { isRehearsing } from "../approval/rehearsal";
import { useChat } from "../chat/store";
import { chime } from "./chime";

/** Marks a chat that ends out of view as unread, and notifies of what needs the user. */
export async function attend(batch: Update[]) {
  const hasNews = batch.some(({ chat, event }) => chat && newsOf(event) !== null);
  if (hasNews && useApp.getState().preferences?.sound) chime();
  // A sub-task's updates carry no chat.
  for (const { chat, event } of batch) {
    const news = newsOf(event);
    if (news === null || !chat) continue;
    if (event.type === "finished" && chat.id !== useChat.getState().id) {
      await api.chatSetUnread({ chatId: chat.id, unread: true });
      await refreshChats();
    }
    await api.notify({ title: chat.title, body: news });
  }
}

function newsOf(event: ChatEvent): string | null {
  if (event.type === "approval" && isRehearsing(event.approval)) return null;
  if (event.type === "approval") return t("Belay is waiting for your answer.");
  if (event.type !== "finished" || event.reason === "stopped" || event.reason === "interrupted") return null;
  return event.reason === "done" ? t("Belay has finished.") : t("Belay stopped before it was done.");
}
