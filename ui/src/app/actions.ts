/** What the palette offers, and the shortcuts run. */

import { t } from "i18next";
import { api, type Theme } from "../api";
import { askToUndo } from "../changes/store";
import { showBranches } from "../chat/Branches";
import { openChat, setMode, useChat } from "../chat/store";
import { describeMode, MODES } from "../composer/modes";
import { showFilesWithHistory } from "../history/store";
import { focusHome } from "../kit/focus";
import { report } from "../kit/toast";
import { hostName } from "../remote/address";
import { inspectHost, pickRemoteFolder, useHosts } from "../remote/store";
import { newChat, searchChats, useShelf } from "../sidebar/store";
import { toggleTerminal } from "../terminal/store";
import { startTour } from "../welcome/Tour";
import { showWorktreeDialog } from "../worktrees/store";
import { openWorkspace } from "./connect";
import { zoomBy } from "./layout";
import { revealChat, revealReview } from "./reveal";
import { openPanel, openSettings, setPreference, useApp } from "./store";

/** `keys` go with Ctrl, or ⌘ on macOS, as `KeyboardEvent.key` has them in upper case. The first is shown. */
export type Action = { label: string; keys?: string[]; run: () => void };

export const TERMINAL_KEY = "`";

export function shortcuts(): (Action & { keys: string[] })[] {
  return [
    { label: t("Command palette"), keys: ["P"], run: () => useApp.setState({ palette: true }) },
    { label: t("New chat"), keys: ["N"], run: inChat(() => report(newChat())) },
    { label: t("Search chats"), keys: ["K"], run: inChat(searchChats) },
    { label: t("Open a folder…"), keys: ["O"], run: () => report(openWorkspace()) },
    { label: t("Go to the message field"), keys: ["L"], run: inChat(focusHome) },
    { label: t("Show or hide the panel"), keys: ["J"], run: inChat(togglePanel) },
    { label: t("Open the review"), keys: ["G"], run: revealReview },
    { label: t("Show or hide the terminal"), keys: [TERMINAL_KEY], run: toggleTerminal },
    { label: t("Settings"), keys: [","], run: () => openSettings("providers") },
    { label: t("Shortcuts"), keys: ["/"], run: () => openSettings("shortcuts") },
    { label: t("Zoom in"), keys: ["+", "="], run: () => zoomBy(1) },
    { label: t("Zoom out"), keys: ["-"], run: () => zoomBy(-1) },
    { label: t("Actual size"), keys: ["0"], run: () => zoomBy(null) },
  ];
}

export function actions(): Action[] {
  const themes: [Theme, string][] = [
    ["light", t("Light")],
    ["dark", t("Dark")],
    ["system", t("As the system")],
  ];
  return [
    ...shortcuts().slice(1),
    { label: t("Open a remote folder…"), run: pickRemoteFolder },
    ...useHosts.getState().hosts.map(({ host }) => ({
      label: t("Connection to {{host}}", { host: hostName(host) }),
      run: () => inspectHost(host),
    })),
    ...chatActions(),
    { label: t("Changes"), run: inChat(() => openPanel("changes")) },
    { label: t("Files"), run: inChat(() => openPanel("files")) },
    { label: t("Commands"), run: inChat(() => openPanel("commands")) },
    { label: t("File history"), run: () => showFilesWithHistory("all") },
    { label: t("Deleted files"), run: () => showFilesWithHistory("deleted") },
    ...MODES.map((mode) => ({ label: `${t("Mode")}: ${describeMode(mode).label}`, run: () => report(setMode(mode)) })),
    ...themes.map(([theme, name]) => ({
      label: `${t("Theme")}: ${name}`,
      run: () => report(setPreference("theme", theme)),
    })),
    { label: t("Worktrees"), run: () => showWorktreeDialog({ type: "list" }) },
    { label: t("MCP servers"), run: () => openSettings("servers") },
    { label: t("Statistics"), run: () => useApp.setState({ stats: true }) },
    { label: t("Deleted chats"), run: () => useShelf.setState({ showsDeleted: true }) },
    { label: t("Take the tour"), run: () => report(startTour()) },
    { label: t("Open the logs"), run: () => report(api.logsOpen()) },
    ...useApp
      .getState()
      .chats.map(({ id, title }) => ({ label: `${t("Chat")}: ${title}`, run: inChat(() => report(openChat(id))) })),
  ];
}

function inChat(run: () => void): () => void {
  return () => {
    revealChat();
    run();
  };
}

function togglePanel() {
  openPanel(useApp.getState().panel ? null : "changes");
}

function chatActions(): Action[] {
  const { id: chatId, view } = useChat.getState();
  if (chatId === null) return [];
  if (view.running) return [{ label: t("Stop the turn"), run: () => report(api.chatStop({ chatId })) }];
  return [
    { label: t("Undo turn"), run: () => askToUndo({ type: "undo", chatId, span: { type: "lastTurn" } }) },
    { label: t("Redo the last undo"), run: () => askToUndo({ type: "redo", chatId }) },
    { label: t("Branches of this chat"), run: showBranches },
  ];
}
