import "./app.css";
import { useEffect, useLayoutEffect } from "react";
import { type AppState, api, type WorkspaceInfo } from "../api";
import { Chat } from "../chat/Chat";
import { typeIntoMessage } from "../composer/drafts";
import { Desktop } from "../desktop/Desktop";
import { Stats } from "../extensions/Stats";
import { History } from "../history/History";
import { Boundary } from "../kit/Boundary";
import { catchStrayKeys, keepFocus } from "../kit/focus";
import { hasCommandKey, takesAllKeys } from "../kit/keys";
import { late } from "../kit/late";
import { guardSecondPresses } from "../kit/presses";
import { report, Toast } from "../kit/toast";
import { RemoteDialogs } from "../remote/RemoteDialogs";
import { useHosts } from "../remote/store";
import { useReview } from "../review/store";
import { Settings } from "../settings/Settings";
import { Sidebar } from "../sidebar/Sidebar";
import { useDock } from "../terminal/store";
import { Welcome } from "../welcome/Welcome";
import { WorktreeDialogs } from "../worktrees/WorktreeDialogs";
import { shortcuts, TERMINAL_KEY } from "./actions";
import { useLayout } from "./layout";
import { Palette } from "./Palette";
import { Splitter } from "./Splitter";
import { shownFolder, useApp } from "./store";

const Panel = late(async () => (await import("../panel/Panel")).Panel, <aside className="panel" />);
const Review = late(async () => (await import("../review/Review")).Review);
const Dock = late(async () => (await import("../terminal/Dock")).Dock);

export function App() {
  // Strings are looked up while drawing, so another language draws everything anew.
  return <Screen key={useApp((app) => app.language)} />;
}

function Screen() {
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
        <Workspace state={state} workspace={state.workspace} />
      ) : (
        state && <Welcome state={state} />
      )}
      <History />
      <Palette />
      <Settings />
      <Stats />
      <WorktreeDialogs />
      {state && <Desktop />}
      <RemoteDialogs />
      <Toast />
    </>
  );
}

/** A covered chat stays mounted, so that it keeps its place and its approvals still open. */
function Workspace({ state, workspace }: { state: AppState; workspace: WorkspaceInfo }) {
  const hasPanel = useApp((app) => app.panel !== null);
  const folder = useApp(shownFolder);
  const reloads = useHosts((hosts) => hosts.reloads);
  const hasReview = useReview((review) => review.isOpen);
  const hasDock = useDock((dock) => dock.isOpen);
  const isDockMaximised = useDock((dock) => dock.isMaximised);
  return (
    <div className="workspace">
      <div className="above-dock" data-covered={isDockMaximised || undefined}>
        <div className="app" data-covered={hasReview || undefined}>
          <Sidebar state={state} workspace={workspace} />
          <Splitter pane="sidebar" />
          <Chat state={state} workspace={workspace} />
          {hasPanel && <Splitter pane="panel" />}
          {hasPanel && <Panel key={folder} />}
        </div>
        {/* Its keys keep and revert, so it must not be there unseen. */}
        {hasReview && !isDockMaximised && (
          <Boundary>
            <Review />
          </Boundary>
        )}
      </div>
      {hasDock && (
        <Boundary key={`${folder} ${reloads}`}>
          <Dock />
        </Boundary>
      )}
    </div>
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
      if (takesAllKeys(event) && event.ctrlKey && event.key !== TERMINAL_KEY) return;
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
