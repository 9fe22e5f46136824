import "./app.css";
import { useEffect, useLayoutEffect } from "react";
import { api } from "../api";
import { Chat } from "../chat/Chat";
import { typeIntoMessage } from "../composer/drafts";
import { Desktop } from "../desktop/Desktop";
import { Stats } from "../extensions/Stats";
import { History } from "../history/History";
import { catchStrayKeys, keepFocus } from "../kit/focus";
import { hasCommandKey } from "../kit/keys";
import { guardSecondPresses } from "../kit/presses";
import { report, Toast } from "../kit/toast";
import { Panel } from "../panel/Panel";
import { Settings } from "../settings/Settings";
import { Sidebar } from "../sidebar/Sidebar";
import { Welcome } from "../welcome/Welcome";
import { shortcuts } from "./actions";
import { useLayout } from "./layout";
import { Palette } from "./Palette";
import { Splitter } from "./Splitter";
import { useApp } from "./store";

export function App() {
  // Strings are looked up while drawing, so another language draws everything anew.
  return <Screen key={useApp((app) => app.language)} />;
}

function Screen() {
  const hasPanel = useApp((app) => app.panel !== null);
  const zoom = useLayout((layout) => layout.zoom);
  useEffect(() => report(api.zoomSet({ factor: zoom })), [zoom]);
  const state = useApp((app) => app.state);
  useTheme();
  useShortcuts();
  useEffect(guardSecondPresses, []);
  useEffect(keepFocus, []);
  useEffect(() => catchStrayKeys(typeIntoMessage), []);
  return (
    <>
      {state?.workspace && (state.model || state.problem || state.tour) ? (
        <div className="app">
          <Sidebar state={state} workspace={state.workspace} />
          <Splitter pane="sidebar" />
          <Chat state={state} workspace={state.workspace} />
          {hasPanel && <Splitter pane="panel" />}
          <Panel key={state.workspace.path} />
        </div>
      ) : (
        state && <Welcome state={state} />
      )}
      <History />
      <Palette />
      <Settings />
      <Stats />
      {state && <Desktop />}
      <Toast />
    </>
  );
}

function useTheme() {
  const theme = useApp((app) => app.state?.theme ?? "system");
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
      const act =
        hasCommandKey(event) &&
        !event.altKey &&
        shortcuts().find(({ keys }) => keys.includes(event.key.toUpperCase()))?.run;
      if (!act || document.querySelector(".dialog")) return;
      event.preventDefault();
      act();
    };
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}
