/** Keeps what the window shows of other machines true while their connections come and go. */

import { api, type HostStatus } from "../api";
import { refresh } from "../app/connect";
import { dropApprovals, refreshApprovals, useApp } from "../app/store";
import { refreshChanges } from "../changes/store";
import { openChat, reloadChat, useChat } from "../chat/store";
import { EMPTY } from "../chat/transcript";
import { report } from "../kit/toast";
import { hostOf } from "./address";
import { shownHost, useHosts } from "./store";

/** `drawHeld` draws the events that have come and are still held back. */
export function followHosts(drawHeld: () => void): Promise<unknown> {
  /** Each host's `restarts` when it was last connected. */
  const loadedAt = new Map<string, number>();

  const onStatus = (hosts: HostStatus[]) => {
    const before = useHosts.getState().hosts;
    useHosts.setState({ hosts });

    for (const { host, phase } of before) {
      const now = hosts.find((status) => status.host === host);
      if (!now) loadedAt.delete(host);
      // Nobody can answer its approvals now. They come back with it.
      if (phase !== "disconnected" && (!now || now.phase === "disconnected")) dropApprovals(host);
    }

    for (const { host, phase, restarts } of hosts) {
      if (phase !== "connected") continue;
      const wasConnected = before.some((status) => status.host === host && status.phase === "connected");
      const hasMissed = loadedAt.get(host) !== restarts;
      if (wasConnected && !hasMissed) continue;
      if (hasMissed && loadedAt.has(host)) dropApprovals(host);
      loadedAt.set(host, restarts);
      // Their numbers are from before the restart, so they must not come after the new transcript.
      drawHeld();
      report(catchUpWith(host, hasMissed));
    }
  };
  return api.hostsSubscribe({ channel: onStatus });
}

async function catchUpWith(host: string, hasMissed: boolean) {
  const isShown = shownHost() === host;
  const loads = [refreshApprovals(), catchUpWithChat(host, hasMissed)];
  if (isShown || useApp.getState().state === null) loads.push(refresh());
  if (isShown) {
    useHosts.setState(({ returns, reloads }) => ({ returns: returns + 1, reloads: hasMissed ? reloads + 1 : reloads }));
    refreshChanges();
  }
  await Promise.all(loads);
}

/** After a mere cut the events go on, so only a chat that could not be opened meanwhile is loaded. */
async function catchUpWithChat(host: string, hasMissed: boolean) {
  const { id, view } = useChat.getState();
  if (hostOf(id) !== host) return;
  if (hasMissed) await reloadChat();
  else if (view === EMPTY) await openChat(id);
}
