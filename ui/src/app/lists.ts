/** How the engine's updates change the lists of chats and approvals. A list that nothing changed stays the same one. */

import type { Approval, ChatSummary, Update } from "../api";

export function updateChats(chats: ChatSummary[], updates: Update[], workspace: string | undefined): ChatSummary[] {
  const changed = new Map(updates.flatMap(({ chat }) => (chat ? [[chat.id, chat]] : [])));
  if (changed.size === 0) return chats;
  const own = [...changed.values()].filter((chat) => chat.workspace === workspace);
  const others = chats.filter((chat) => !changed.has(chat.id));
  return [...own, ...others].sort((one, other) => other.updatedAt - one.updatedAt);
}

export function updateApprovals(approvals: Approval[], updates: Update[]): Approval[] {
  let open = approvals;
  for (const { event } of updates) {
    if (event.type === "approvalClosed") open = open.filter(({ id }) => id !== event.id);
    if (event.type !== "approval") continue;
    const at = open.findIndex(({ id }) => id === event.approval.id);
    open = at === -1 ? [...open, event.approval] : open.with(at, event.approval);
  }
  return open;
}
