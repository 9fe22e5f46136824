import "./app.css";
import { useEffect, useLayoutEffect } from "react";
import { Chat } from "../chat/Chat";
import { openChat } from "../chat/store";
import { hasCommandKey } from "../kit/keys";
import { report, Toast } from "../kit/toast";
import { Panel } from "../panel/Panel";
import { Settings } from "../settings/Settings";
import { Sidebar } from "../sidebar/Sidebar";
import { Welcome } from "../welcome/Welcome";
import { openWorkspace } from "./connect";
import { openSettings, useApp } from "./store";

const SHORTCUTS: Record<string, () => void> = {
  n: () => report(openChat(null)),
  k: () => useApp.setState({ searching: true }),
  o: () => report(openWorkspace()),
  ",": () => openSettings("providers"),
};

export function App() {
  const state = useApp((app) => app.state);
  useTheme();
  useShortcuts();
  return (
    <>
      {state?.workspace && (state.model || state.problem) ? (
        <div className="app">
          <Sidebar state={state} workspace={state.workspace} />
          <Chat state={state} workspace={state.workspace} />
          <Panel key={state.workspace.path} />
        </div>
      ) : (
        state && <Welcome state={state} />
      )}
      <Settings />
      <Toast />
    </>
  );
}

function useTheme() {
  const theme = useApp((app) => app.preferences?.theme ?? "system");
  useLayoutEffect(() => {
    const dark = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
      document.documentElement.dataset.theme = theme === "system" ? (dark.matches ? "dark" : "light") : theme;
    };
    apply();
    dark.addEventListener("change", apply);
    return () => dark.removeEventListener("change", apply);
  }, [theme]);
}

function useShortcuts() {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const act = hasCommandKey(event) && !event.altKey && SHORTCUTS[event.key];
      if (!act || document.querySelector(".dialog")) return;
      event.preventDefault();
      act();
    };
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}
