import { api, type ChatEvent, type ChatSummary, type Update } from "../api";
import { refreshChanges, useChanges } from "../changes/store";
import { openChat, receive, rememberedChat, useChat } from "../chat/store";
import { attend } from "../desktop/attention";
import { loadDrafts } from "../kit/drafts";
import { report } from "../kit/toast";
import { hostOf } from "../remote/address";
import { followHosts } from "../remote/follow";
import { isReachable, shownHost, whileOpening } from "../remote/store";
import { followCheckout } from "../worktrees/store";
import { paced } from "./pace";
import { revealChat } from "./reveal";
import { applyUpdates, refreshApp, refreshApprovals, refreshChats, useApp, withUpdates } from "./store";

/** Subscribes before it loads, so that no event falls between the two. */
export async function connect() {
  followCheckout();
  const onUpdates = paced(onBatch);
  const drafts = loadDrafts();
  await Promise.all([
    api.eventsSubscribe({ channel: onUpdates }),
    followHosts(() => onUpdates([])),
    // Without drafts the window still opens, and their failure is reported after that.
    drafts.catch(() => {}),
  ]);
  try {
    await Promise.all([drafts.finally(refresh), refreshApprovals()]);
    const last = useApp.getState().chats.find((chat) => chat.id === rememberedChat());
    if (last) await openChat(last.id);
  } finally {
    // The settings, the branch and the chats can all change in other programs.
    window.addEventListener("focus", () => report(catchUp()));
  }
}

/** Opens `path`, or else the folder that the user picks. `onShown` comes before its chats are listed. */
export async function openWorkspace(path?: string, onShown?: () => void) {
  const chosen = path ? api.workspaceSet({ path }) : api.workspacePick();
  await whileOpening(path, chosen.then(refreshWorkspace));
  onShown?.();
  await refreshChats();
}

/** The transcript is asked for beside the folder and not after it, since each request may cross a network. */
export async function openFarChat(chat: ChatSummary) {
  const entered = whileOpening(chat.workspace, api.workspaceSet({ path: chat.workspace }).then(refreshWorkspace));
  // This fails if its host is not yet connected, and the chat is then opened in the usual way.
  const asked = api.chatOpen({ chatId: chat.id, paged: true }).catch(() => null);
  const [[transcript], meanwhile] = await withUpdates(Promise.all([asked, entered]));
  // The user may have gone on to another folder.
  if (useApp.getState().state?.workspace?.path !== chat.workspace) return refreshChats();
  useApp.setState({ chats: [chat] });
  await Promise.all([openChat(chat.id, transcript ? { transcript, meanwhile } : undefined), refreshChats()]);
}

export async function refresh() {
  await refreshWorkspace();
  await refreshChats();
}

async function refreshWorkspace() {
  const before = useApp.getState().state?.workspace;
  await refreshApp();
  if (before && before.path !== useApp.getState().state?.workspace?.path) {
    revealChat();
    await openChat(null);
  }
}

async function catchUp() {
  // The window catches up with a host by itself, once that is back.
  if (!isReachable(shownHost())) return;
  const updatedAt = () => useApp.getState().chats.find((chat) => chat.id === useChat.getState().id)?.updatedAt;
  const before = updatedAt();
  // A folder that is gone fails here, and `refresh` then shows what became of it.
  if (useApp.getState().state?.workspace) await api.workspaceVisit().catch(() => null);
  await refresh();
  // A host that was slow is left out of the list.
  if (shownHost() !== null) report(refreshApprovals());
  refreshChanges();
  if (updatedAt() !== before) await openChat(useChat.getState().id);
}

/** What one host sends may be malformed, which must not cost the others their events. */
function onBatch(batch: Update[]) {
  for (const host of new Set(batch.map(({ chatId }) => hostOf(chatId)))) {
    try {
      apply(batch.filter(({ chatId }) => hostOf(chatId) === host));
    } catch (thrown) {
      report(Promise.reject(thrown));
    }
  }
}

function apply(batch: Update[]) {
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
