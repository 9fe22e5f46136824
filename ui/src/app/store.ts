/** The window's copy of the engine's state, and which parts of the window are open. */

import { create } from "zustand";
import { type Approval, type AppState, api, type ChatSummary, type Preferences } from "../api";
import { inOrder } from "../kit/async";
import { setLanguage } from "../locales";

export type SettingsTab =
  | "providers"
  | "permissions"
  | "directories"
  | "servers"
  | "extensions"
  | "web"
  | "limits"
  | "appearance"
  | "shortcuts";
export type PanelTab = "changes" | "files" | "commands";

type Store = {
  /** Null until it is loaded. */
  state: AppState | null;
  /** Also null while the settings have a mistake. */
  preferences: Preferences | null;
  language: string;
  chats: ChatSummary[];
  approvals: Approval[];
  settings: SettingsTab | null;
  panel: PanelTab | null;
  searching: boolean;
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
  searching: false,
  palette: false,
  stats: false,
}));

export const refreshApp = inOrder(
  // `state.problem` reports what keeps the preferences from loading.
  () => Promise.all([api.appState(), api.preferences().catch(() => null)]),
  ([state, preferences]) =>
    useApp.setState({ state, preferences, language: setLanguage(preferences?.language ?? "system") }),
);

export const refreshChats = inOrder(
  async () => (useApp.getState().state?.workspace ? api.chats() : []),
  (chats) => useApp.setState({ chats }),
);

export const refreshApprovals = inOrder(api.approvals, (approvals) => useApp.setState({ approvals }));

/** Starts from the saved values, which the user or another window may have changed since they were shown. */
export async function changePreferences(change: Partial<Preferences>) {
  await api.setPreferences({ ...(await api.preferences()), ...change });
  await refreshApp();
}

export function openSettings(settings: SettingsTab | null) {
  useApp.setState({ settings });
}

export function openPanel(panel: PanelTab | null) {
  useApp.setState({ panel });
}
