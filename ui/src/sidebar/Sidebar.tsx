import "./sidebar.css";
import { t } from "i18next";
import { ChevronDown, Folder, Plus, Search as SearchIcon, SlidersHorizontal } from "lucide-react";
import type { AppState, WorkspaceInfo } from "../api";
import { openWorkspace } from "../app/connect";
import { openSettings, useApp } from "../app/store";
import { withTilde } from "../kit/format";
import { shortcut } from "../kit/keys";
import { Menu, MenuItem } from "../kit/Menu";
import { report } from "../kit/toast";
import { hostOf, placeOf } from "../remote/address";
import { HostButton, HostMark } from "../remote/HostMark";
import { pickRemoteFolder } from "../remote/store";
import { showWorktreeDialog } from "../worktrees/store";
import { ChatList, useReading } from "./ChatList";
import { JustDeleted } from "./DeletedChats";
import { MAX_MISSING } from "./Relink";
import { Search } from "./Search";
import { newChat, searchChats, useShelf } from "./store";

export function Sidebar({ state, workspace }: { state: AppState; workspace: WorkspaceInfo }) {
  const search = useApp((app) => app.search);
  const host = hostOf(workspace.path);
  useReading();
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
            hint={placeOf(path, state.userHome)}
            mark={<HostMark of={path} />}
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
        <MenuItem label={t("Open a remote folder…")} onSelect={pickRemoteFolder} />
        <MenuItem label={t("Worktrees")} onSelect={() => showWorktreeDialog({ type: "list" })} />
        <MenuItem label={t("Deleted chats")} onSelect={() => useShelf.setState({ showsDeleted: true })} />
      </Menu>
      {host !== null && <HostButton host={host} />}
      <button type="button" className="row item" data-keys={shortcut("N")} onClick={() => report(newChat())}>
        <Plus />
        {t("New chat")}
      </button>
      {search !== null ? (
        <Search query={search} here={workspace.path}>
          <ChatList state={state} />
        </Search>
      ) : (
        <>
          <button type="button" className="row item" data-keys={shortcut("K")} onClick={searchChats}>
            <SearchIcon />
            {t("Search chats")}
          </button>
          <ChatList state={state} />
        </>
      )}
      <JustDeleted />
      <button type="button" className="row item dim" onClick={() => openSettings("providers")}>
        <SlidersHorizontal />
        {t("Settings")}
      </button>
    </nav>
  );
}
