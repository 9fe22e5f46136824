/** The terminals of the workspace on show. */

import { create } from "zustand";
import { api, type TerminalInfo } from "../api";
import { shownFolder, useApp } from "../app/store";
import { report } from "../kit/toast";
import { useHosts } from "../remote/store";
import { colours, loadFont } from "./look";
import { Screen } from "./screen";
import { hideTerminal, useDock } from "./store";

export type Tab = { id: string; name: string; written: number; screen: Screen; exitCode?: number };

export const useTabs = create<{ tabs: Tab[]; shown: string | null }>(() => ({ tabs: [], shown: null }));

const REMEMBERED = "terminal-tab";

/** Those of other workspaces too, by id. */
const screens = new Map<string, Screen>();

/** What arrives late belongs to one visit of a workspace, and is dropped after it. */
let visits = 0;
let loading: Promise<void> | null = null;

useApp.subscribe((now, before) => {
  if (shownFolder(now) !== shownFolder(before)) leave();
});

useHosts.subscribe((now, before) => {
  if (now.reloads !== before.reloads) leave();
  else if (now.returns !== before.returns) readOn();
});

function leave() {
  visits++;
  loading = null;
  for (const screen of screens.values()) screen.detach();
  useTabs.setState(useTabs.getInitialState());
}

/** A read that began while the host was away has failed. */
function readOn() {
  for (const { screen, exitCode } of useTabs.getState().tabs) {
    if (exitCode === undefined) screen.attach(0);
  }
}

new MutationObserver(() => {
  for (const { xterm } of screens.values()) xterm.options.theme = colours();
}).observe(document.documentElement, { attributeFilter: ["data-theme"] });

/** Finds the shells that run already, or else starts one. */
export async function loadTabs() {
  if (useTabs.getState().tabs.length > 0) return;
  const visit = visits;
  loading ??= findTabs().finally(() => {
    if (visit === visits) loading = null;
  });
  await loading;
}

async function findTabs() {
  const visit = visits;
  const [running] = await Promise.all([api.terminalList(), loadFont()]);
  if (visit !== visits) return;
  const shown = running.find(({ id }) => id === sessionStorage.getItem(REMEMBERED)) ?? running[0];
  if (shown) useTabs.setState({ tabs: running.map(tabOf), shown: shown.id });
  else await addTab();
}

export async function openTab() {
  const id = await addTab();
  if (id) showTab(id);
}

async function addTab(): Promise<string | undefined> {
  const visit = visits;
  const other = useTabs.getState().tabs[0]?.screen.xterm;
  const opened = await api.terminalOpen({ columns: other?.cols ?? 80, rows: other?.rows ?? 24 });
  if (visit !== visits) return;
  // A new shell waits for the answers to its first queries.
  const tab = tabOf({ ...opened, written: 0 });
  useTabs.setState(({ tabs }) => ({ tabs: [...tabs, tab], shown: tab.id }));
  return tab.id;
}

export function showTab(id: string) {
  sessionStorage.setItem(REMEMBERED, id);
  useTabs.setState({ shown: id });
  useDock.setState({ wantsFocus: true });
}

export async function isBusy(id: string): Promise<boolean> {
  const running = await api.terminalList();
  return running.some((terminal) => terminal.id === id && terminal.isBusy);
}

export async function closeTab(id: string) {
  const { tabs, shown } = useTabs.getState();
  const at = tabs.findIndex((tab) => tab.id === id);
  if (at === -1) return;
  const others = tabs.toSpliced(at, 1);
  const neighbour = others[at] ?? others.at(-1);
  const hadFocus = document.activeElement?.closest(".dock, .dialog.closing-terminal");
  screens.get(id)?.dispose();
  screens.delete(id);
  useTabs.setState({ tabs: others, shown: shown === id ? (neighbour?.id ?? null) : shown });
  if (!neighbour) hideTerminal();
  else if (hadFocus) useDock.setState({ wantsFocus: true });
  await api.terminalClose({ id });
}

function tabOf({ id, name, written }: TerminalInfo): Tab {
  const screen = screens.get(id) ?? new Screen(id, (code) => onExit(id, code));
  screens.set(id, screen);
  return { id, name, written, screen };
}

function onExit(id: string, exitCode: number) {
  if (exitCode === 0) report(closeTab(id));
  else useTabs.setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, exitCode } : tab)) }));
}
