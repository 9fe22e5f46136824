/** The window's copy of the engine's state, and which parts of the window are open. */

import { create } from "zustand";
import {
  type Approval,
  type AppState,
  api,
  type ChatSummary,
  nameWorkspace,
  type Preferences,
  type SettingChange,
  type Update,
} from "../api";
import { inOrder } from "../kit/async";
import { report } from "../kit/toast";
import { loadLanguage, setLanguage } from "../locales";
import { hostOf } from "../remote/address";
import { updateApprovals, updateChats } from "./lists";

export type SettingsTab =
  | "providers"
  | "permissions"
  | "directories"
  | "servers"
  | "extensions"
  | "found"
  | "web"
  | "limits"
  | "appearance"
  | "shortcuts"
  | "doctor";
export type PanelTab = "changes" | "files" | "commands";

type Store = {
  /** Null until it is loaded. */
  state: AppState | null;
  /** Also null while the settings have a mistake. */
  preferences: Preferences | null;
  language: string;
  chats: ChatSummary[];
  /** The worktree of the chat in view. */
  checkout?: string;
  approvals: Approval[];
  settings: SettingsTab | null;
  panel: PanelTab | null;
  /** The words that the chats are searched for. Null while the field is closed. */
  search: string | null;
  palette: boolean;
  stats: boolean;
};

export const useApp = create<Store>(() => ({
  state: null,
  preferences: null,
  language: "en",
  chats: [],
  approvals: [],
  settings: null,
  panel: null,
  search: null,
  palette: false,
  stats: false,
}));

/** The folder whose files, history and terminals are on show. */
export function shownFolder({ checkout, state }: Store): string | undefined {
  return checkout ?? state?.workspace?.path;
}

export const refreshApp = inOrder(
  async () => {
    // `state.problem` reports what keeps the preferences from loading.
    const [state, preferences] = await Promise.all([api.appState(), api.preferencesGet().catch(() => null)]);
    const texts = loadLanguage(state.language);
    report(texts);
    return { state, preferences, language: await texts.catch(() => "en") };
  },
  ({ state, preferences, language }) => {
    setLanguage(language);
    nameWorkspace(state.workspace?.path);
    useApp.setState({ state, preferences, language });
  },
);

/** What arrives while a list or a transcript is loading may be newer than it, so it is applied to that as well. */
const loading = new Set<Update[]>();

export async function withUpdates<T>(load: Promise<T>): Promise<[T, Update[]]> {
  const meanwhile: Update[] = [];
  loading.add(meanwhile);
  try {
    return [await load, meanwhile];
  } finally {
    loading.delete(meanwhile);
  }
}

export const refreshChats = inOrder(
  () => withUpdates(useApp.getState().state?.workspace ? api.chatList() : Promise.resolve([])),
  ([chats, updates]) =>
    useApp.setState(({ state }) => ({ chats: updateChats(chats, updates, state?.workspace?.path) })),
);

/** The list leaves out a host that is slow or away. Its approvals stay, and its events close them. */
export const refreshApprovals = inOrder(
  () => withUpdates(api.approvalList()),
  ([listed, updates]) => {
    const isLeftOut = ({ id }: Approval) => hostOf(id) !== null && !listed.some((other) => other.id === id);
    const leftOut = useApp.getState().approvals.filter(isLeftOut);
    useApp.setState({ approvals: updateApprovals([...leftOut, ...listed], updates) });
  },
);

export function dropApprovals(host: string) {
  useApp.setState(({ approvals }) => ({ approvals: approvals.filter(({ id }) => hostOf(id) !== host) }));
}

export function applyUpdates(updates: Update[]) {
  for (const meanwhile of loading) meanwhile.push(...updates);
  useApp.setState(({ state, chats, approvals }) => {
    const path = state?.workspace?.path;
    const workspace = updates.findLast((update) => update.workspace && update.workspace.path === path)?.workspace;
    return {
      state: state && workspace ? { ...state, workspace } : state,
      chats: updateChats(chats, updates, path),
      approvals: updateApprovals(approvals, updates),
    };
  });
}

/** Saves all of them or none. No other key of the file is touched. */
export async function changeSettings(...changes: SettingChange[]) {
  await api.settingsChange({ changes });
  await refreshApp();
}

/** Null goes back to the default. */
export function setPreference<Key extends keyof Preferences>(key: Key, value: Preferences[Key] | null) {
  return changeSettings({ keys: key === "allowReadOnlyCommands" ? ["permissions", key] : [key], value });
}

export function openSettings(settings: SettingsTab | null) {
  useApp.setState({ settings });
}

export function openPanel(panel: PanelTab | null) {
  useApp.setState({ panel });
}
