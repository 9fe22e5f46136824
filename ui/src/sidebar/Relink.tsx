import { t } from "i18next";
import { FolderSearch } from "lucide-react";
import { api, type WorkspaceInfo } from "../api";
import { refresh } from "../app/connect";
import { refreshApp, refreshChats, useApp } from "../app/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { loadDrafts } from "../kit/drafts";
import { withTilde } from "../kit/format";
import { Modal } from "../kit/Modal";
import { hostOf } from "../remote/address";
import { pickRemoteFolder, useShownHost } from "../remote/store";
import { useShelf } from "./store";

/** A search of the chats leads to the others. */
export const MAX_MISSING = 3;

export function MissingFolders({ missing }: { missing: WorkspaceInfo[] }) {
  return missing.slice(0, MAX_MISSING).map((relinking) => (
    <button
      key={relinking.path}
      type="button"
      className="row item"
      title={relinking.path}
      onClick={() => useShelf.setState({ relinking })}
    >
      <FolderSearch />
      <span className="clip">{t("Relink {{name}}…", { name: relinking.name })}</span>
    </button>
  ));
}

export function Relink({ old }: { old: WorkspaceInfo }) {
  const state = useApp((app) => app.state);
  const { run, busy, failure } = useAction();
  const isGone = state?.missing.some(({ path }) => path === state.workspace?.path);
  const host = hostOf(old.path);
  const isElsewhere = useShownHost() !== host;
  const here = state?.tour || isGone || isElsewhere ? null : state?.workspace;
  const close = () => useShelf.setState({ relinking: null });
  const relink = async () => {
    await api.workspaceRelink({ old: old.path });
    await Promise.all([loadDrafts(), refreshApp().then(refreshChats)]);
    close();
  };
  const pick = async () => {
    // This dialog then offers the folder that was opened.
    if (host !== null) return pickRemoteFolder();
    if ((await api.workspacePick()).path === null) return;
    await refresh();
    await relink();
  };
  return (
    <Modal title={t("Where is {{name}} now?", { name: old.name })} onClose={close}>
      <p className="wrap">
        {t("{{path}} is gone. If it was moved or renamed, its chats, undo history and saved rules can follow it.", {
          path: withTilde(old.path, state?.userHome),
        })}
      </p>
      <p className="dim">{t("They join those of the new place, and can't be parted from them again.")}</p>
      <Failed failure={failure} />
      <div className="row">
        {here && (
          <Button className="shrinks" title={here.path} disabled={busy} onClick={() => run(relink)}>
            <span className="clip">{t("It is {{path}}", { path: withTilde(here.path, state?.userHome) })}</span>
          </Button>
        )}
        <span className="grow" />
        <Button className="primary" disabled={busy} onClick={() => run(pick)}>
          {t("Pick the new place…")}
        </Button>
      </div>
    </Modal>
  );
}
