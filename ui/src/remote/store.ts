/** The other machines that are in use, and which of their dialogs is open. */

import { create } from "zustand";
import type { HostStatus } from "../api";
import { useApp } from "../app/store";
import { hostOf } from "./address";

type Store = {
  hosts: HostStatus[];
  /** Rises when the host on show is connected again. What was asked of it meanwhile may have failed. */
  returns: number;
  /** Rises when events of the host on show were missed. */
  reloads: number;
  isPicking: boolean;
  /** The host whose connection is on show in a dialog. */
  inspected: string | null;
  /** A remote folder that is slow to open. */
  opening: string | null;
};

const SLOW_MS = 500;

export const useHosts = create<Store>(() => ({
  hosts: [],
  returns: 0,
  reloads: 0,
  isPicking: false,
  inspected: null,
  opening: null,
}));

export function pickRemoteFolder() {
  useHosts.setState({ isPicking: true });
}

/** Shows that `folder` is being opened, if it is remote and `work` takes long. */
export async function whileOpening<T>(folder: string | undefined, work: Promise<T>): Promise<T> {
  if (folder === undefined || hostOf(folder) === null) return work;
  const timer = setTimeout(() => useHosts.setState({ opening: folder }), SLOW_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    useHosts.setState(({ opening }) => ({ opening: opening === folder ? null : opening }));
  }
}

export function inspectHost(inspected: string | null) {
  useHosts.setState({ inspected });
}

/** The host of the folder on show. Null for this machine. */
export function shownHost(): string | null {
  return hostOf(useApp.getState().state?.workspace?.path);
}

export function useShownHost(): string | null {
  return useApp((app) => hostOf(app.state?.workspace?.path));
}

/** What `~` stands for in the paths of the folder on show. That is known only on this machine. */
export function useShownHome(): string | null {
  const home = useApp((app) => app.state?.userHome ?? null);
  return useShownHost() === null ? home : null;
}

/** Changes when a list of all machines' chats should be loaded again. */
export function useConnectedHosts(): string {
  return useHosts(({ hosts }) => {
    const connected = hosts.filter(({ phase }) => phase === "connected");
    return connected.map(({ host, restarts }) => `${host} ${restarts}`).join();
  });
}

/** A host that is not in use has none. */
export function useHostStatus(host: string): HostStatus | undefined {
  return useHosts(({ hosts }) => hosts.find((status) => status.host === host));
}

export function isReachable(host: string | null): boolean {
  return host === null || useHosts.getState().hosts.some((each) => each.host === host && each.phase === "connected");
}
