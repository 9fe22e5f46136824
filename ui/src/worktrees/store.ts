import { create } from "zustand";
import { api, nameCheckout, type Worktree } from "../api";
import { useApp } from "../app/store";
import { useChat } from "../chat/store";
import { useLoad } from "../kit/async";

export type WorktreeDialog =
  | { type: "list" }
  | { type: "merge"; chatId: string }
  | { type: "compare"; trial: string }
  | { type: "remove"; worktree: Worktree; asBranch: boolean };

export const useWorktreeDialog = create<{ shown: WorktreeDialog | null }>(() => ({ shown: null }));

export function showWorktreeDialog(shown: WorktreeDialog | null) {
  useWorktreeDialog.setState({ shown });
}

export function closeWorktreeDialog() {
  showWorktreeDialog(null);
}

/** From now on the files, the history and the terminal on show are those of the chat in view. */
export function followCheckout() {
  const follow = () => {
    const { chats, checkout: before } = useApp.getState();
    const checkout = chats.find(({ id }) => id === useChat.getState().id)?.checkout;
    if (checkout === before) return;
    nameCheckout(checkout);
    useApp.setState({ checkout });
  };
  useApp.subscribe(follow);
  useChat.subscribe(follow);
}

export function useWorktrees() {
  const checkouts = useApp((app) => app.chats.map((chat) => chat.checkout).join());
  return useLoad(() => api.worktreeList(), [checkouts]);
}
