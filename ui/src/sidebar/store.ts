import { create } from "zustand";
import { api, type ChatSummary, type WorkspaceInfo } from "../api";
import { openFarChat } from "../app/connect";
import { refreshChats, useApp } from "../app/store";
import { openChat, useChat } from "../chat/store";
import { focusHome } from "../kit/focus";

type Store = {
  /** The chat whose deletion the sidebar offers to undo. */
  justDeleted: ChatSummary | null;
  showsDeleted: boolean;
  /** The folder that is gone, while its dialog is open. */
  relinking: WorkspaceInfo | null;
};

export const useShelf = create<Store>(() => ({ justDeleted: null, showsDeleted: false, relinking: null }));

export function searchChats() {
  useApp.setState(({ search }) => ({ search: search ?? "" }));
  document.querySelector<HTMLInputElement>("#search")?.select();
  document.getElementById("search")?.focus();
}

export async function newChat() {
  useApp.setState({ search: null });
  await openChat(null);
  focusHome();
}

/** Opens a chat of any workspace. If its folder is gone, asks where that is now. */
export async function goTo(chat: ChatSummary) {
  const state = useApp.getState().state;
  if (chat.workspace !== state?.workspace?.path) {
    const relinking = state?.missing.find(({ path }) => path === chat.workspace);
    if (relinking) return useShelf.setState({ relinking });
    await openFarChat(chat);
  } else await openChat(chat.id);
  if (!document.querySelector(".dialog")) focusHome();
}

export async function setDeleted(chat: ChatSummary, deleted: boolean) {
  await api.chatSetDeleted({ chatId: chat.id, deleted });
  useShelf.setState({ justDeleted: deleted ? chat : null });
  if (deleted && chat.id === useChat.getState().id) await openChat(null);
  await refreshChats();
}

export function folderName({ workspace }: ChatSummary): string {
  return workspace.split(/[\\/]/).at(-1) || workspace;
}
