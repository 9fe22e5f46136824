/** The calls for keeping chats in order, and for the desktop around the page. */

import { Channel, invoke } from "@tauri-apps/api/core";
import type * as T from "./generated";

export type Signal =
  { type: "menu"; id: string } | { type: "folder"; path: string } | { type: "closing"; turns: boolean };
type MenuEntry = { id: string; label: string; items?: MenuEntry[] };

export const shelf = {
  active: () => invoke<T.ChatSummary[]>("chat_list_active"),
  deleted: () => invoke<T.ChatSummary[]>("chat_list_deleted"),
  search: (query: string) => invoke<T.ChatHit[]>("chat_search", { query }),
  rename: (chatId: string, title: string) => invoke<void>("chat_rename", { chatId, title }),
  setPinned: (chatId: string, pinned: boolean) => invoke<void>("chat_set_pinned", { chatId, pinned }),
  setUnread: (chatId: string, unread: boolean) => invoke<void>("chat_set_unread", { chatId, unread }),
  setDeleted: (chatId: string, deleted: boolean) => invoke<void>("chat_set_deleted", { chatId, deleted }),
  erase: (chatId: string) => invoke<void>("chat_erase", { chatId }),
  export: (chatId: string, format: T.ExportFormat) => invoke<void>("chat_export", { chatId, format }),
  relink: (old: string) => invoke<void>("workspace_relink", { old }),
};

export const desktop = {
  subscribe: (onSignal: (signal: Signal) => void) =>
    invoke<void>("desktop_subscribe", { channel: new Channel(onSignal) }),
  setMenu: (menus: MenuEntry[]) => invoke<void>("menu_set", { menus }),
  notify: (title: string, body: string) => invoke<void>("notify", { title, body }),
  answerQuit: (quit: boolean) => invoke<void>("quit_answer", { quit }),
  startTour: () => invoke<void>("tour_start"),
  endTour: () => invoke<void>("tour_end"),
};
