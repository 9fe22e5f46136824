import { t } from "i18next";
import type { ChatEvent, Envelope } from "../api";
import { desktop, shelf } from "../api/desktop";
import { refreshChats, useApp } from "../app/store";
import { useChat } from "../chat/store";

/** Marks a chat that ends out of view as unread, and notifies of what needs the user. */
export async function attend(batch: Envelope[]) {
  for (const { chatId, event } of batch) {
    const news = newsOf(event);
    if (news === null || chatId === null) continue;
    if (event.type === "finished" && chatId !== useChat.getState().id) await shelf.setUnread(chatId, true);
    const [active] = await Promise.all([shelf.active(), refreshChats()]);
    // A sub-task is in neither list.
    const chat = [...active, ...useApp.getState().chats].find(({ id }) => id === chatId);
    if (chat) await desktop.notify(chat.title, news);
  }
}

function newsOf(event: ChatEvent): string | null {
  if (event.type === "approval") return t("Belay is waiting for your answer.");
  if (event.type !== "finished" || event.reason === "stopped" || event.reason === "interrupted") return null;
  return event.reason === "done" ? t("Belay has finished.") : t("Belay stopped before it was done.");
}
