import { api, type ChatEvent, type Update } from "../api";
import { refreshChanges, useChanges } from "../changes/store";
import { openChat, receive, rememberedChat, useChat } from "../chat/store";
import { attend } from "../desktop/attention";
import { loadDrafts } from "../kit/drafts";
import { report } from "../kit/toast";
import { followCheckout } from "../worktrees/store";
import { paced } from "./pace";
import { revealChat } from "./reveal";
import { applyUpdates, refreshApp, refreshApprovals, refreshChats, useApp } from "./store";

/** Subscribes before it loads, so that no event falls between the two. */
export async function connect() {
  followCheckout();
  await api.eventsSubscribe({ channel: paced(onBatch) });
  await Promise.all([loadDrafts().finally(refresh), refreshApprovals()]);
  const last = useApp.getState().chats.find((chat) => chat.id === rememberedChat());
  if (last) await openChat(last.id);
  // The settings, the branch and the chats can all change in other programs.
  window.addEventListener("focus", () => report(catchUp()));
}

/** Opens `path`, or else the folder that the user picks. */
export async function openWorkspace(path?: string) {
  await (path ? api.workspaceSet({ path }) : api.workspacePick());
  await refresh();
}

export async function refresh() {
  const before = useApp.getState().state?.workspace;
  await refreshApp();
  if (before && before.path !== useApp.getState().state?.workspace?.path) {
    revealChat();
    await openChat(null);
  }
  await refreshChats();
}

async function catchUp() {
  const updatedAt = () => useApp.getState().chats.find((chat) => chat.id === useChat.getState().id)?.updatedAt;
  const before = updatedAt();
  // A folder that is gone fails here, and `refresh` then shows what became of it.
  if (useApp.getState().state?.workspace) await api.workspaceVisit().catch(() => null);
  await refresh();
  refreshChanges();
  if (updatedAt() !== before) await openChat(useChat.getState().id);
}

function onBatch(batch: Update[]) {
  receive(batch);
  applyUpdates(batch);
  report(attend(batch));
  const has = (...types: ChatEvent["type"][]) => batch.some(({ event }) => types.includes(event.type));
  for (const { chatId, event } of batch) {
    // The next turn ends the offer to redo.
    if (event.type === "finished" && chatId === useChanges.getState().done?.chatId) useChanges.setState({ done: null });
  }
  if (batch.some(({ event }) => touchesFiles(event)) || has("user", "finished", "rewound")) refreshChanges();
}

function touchesFiles(event: ChatEvent): boolean {
  if (event.type !== "toolResult") return false;
  const startedJob = event.display?.type === "command" && event.display.jobId !== null;
  return event.changedFiles > 0 || startedJob;
}
