import "./sidebar.css";
import { t } from "i18next";
import { ChevronDown, Folder, Plus, Search, SlidersHorizontal } from "lucide-react";
import { useState } from "react";
import type { AppState, WorkspaceInfo } from "../api";
import { openWorkspace } from "../app/connect";
import { openSettings, useApp } from "../app/store";
import { openChat } from "../chat/store";
import { withTilde } from "../kit/format";
import { isComposing, shortcut } from "../kit/keys";
import { Menu, MenuItem } from "../kit/Menu";
import { report } from "../kit/toast";
import { ChatList, useReading } from "./ChatList";
import { JustDeleted } from "./DeletedChats";
import { Hits } from "./Hits";
import { MAX_MISSING } from "./Relink";
import { useShelf } from "./store";

export function Sidebar({ state, workspace }: { state: AppState; workspace: WorkspaceInfo }) {
  const searching = useApp((app) => app.searching);
  const [query, setQuery] = useState("");
  useReading();
  const endSearch = () => {
    setQuery("");
    useApp.setState({ searching: false });
  };
  const switcher = (
    <button type="button" className="row item" title={workspace.path}>
      <Folder />
      <b className="clip">{workspace.name}</b>
      <span className="grow clip dim">{workspace.branch}</span>
      <ChevronDown />
    </button>
  );
  return (
    <nav className="sidebar">
      <Menu trigger={switcher}>
        {state.recent.map(({ name, path }) => (
          <MenuItem
            key={path}
            label={name}
            hint={withTilde(path, state.userHome)}
            checked={path === workspace.path}
            onSelect={() => report(openWorkspace(path))}
          />
        ))}
        {state.missing.slice(0, MAX_MISSING).map((relinking) => (
          <MenuItem
            key={relinking.path}
            label={t("Relink {{name}}…", { name: relinking.name })}
            hint={withTilde(relinking.path, state.userHome)}
            onSelect={() => useShelf.setState({ relinking })}
          />
        ))}
        <MenuItem label={t("Open a folder…")} onSelect={() => report(openWorkspace())} />
        <MenuItem label={t("Deleted chats")} onSelect={() => useShelf.setState({ showsDeleted: true })} />
      </Menu>
      <button type="button" className="row item" data-keys={shortcut("N")} onClick={() => report(openChat(null))}>
        <Plus />
        {t("New chat")}
      </button>
      {searching ? (
        <input
          className="input"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
          autoFocus
          aria-label={t("Search chats")}
          placeholder={t("Words in any chat")}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && !isComposing(event.nativeEvent) && endSearch()}
          onBlur={() => query === "" && endSearch()}
        />
      ) : (
        <button
          type="button"
          className="row item"
          data-keys={shortcut("K")}
          onClick={() => useApp.setState({ searching: true })}
        >
          <Search />
          {t("Search chats")}
        </button>
      )}
      {query.trim() === "" ? <ChatList state={state} /> : <Hits query={query} here={workspace.path} />}
      <JustDeleted />
      <button type="button" className="row item dim" onClick={() => openSettings("providers")}>
        <SlidersHorizontal />
        {t("Settings")}
      </button>
    </nav>
  );
}
