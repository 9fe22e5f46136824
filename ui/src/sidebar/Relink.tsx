import { t } from "i18next";
import { FolderSearch } from "lucide-react";
import { api, type WorkspaceInfo } from "../api";
import { openWorkspace } from "../app/connect";
import { refreshApp, refreshChats, useApp } from "../app/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { withTilde } from "../kit/format";
import { Modal } from "../kit/Modal";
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
  const here = state?.tour || isGone ? null : state?.workspace;
  const close = () => useShelf.setState({ relinking: null });
  const relink = () =>
    run(() => api.workspaceRelink({ old: old.path }).then(refreshApp).then(refreshChats).then(close));
  return (
    <Modal title={t("Where is {{name}} now?", { name: old.name })} onClose={close}>
      <p className="wrap">
        {t("{{path}} is gone. If it was moved or renamed, its chats, undo history and saved rules can follow it.", {
          path: withTilde(old.path, state?.userHome),
        })}
      </p>
      {here && <p className="mono wrap">→ {withTilde(here.path, state?.userHome)}</p>}
      <Failed failure={failure} />
      <div className="row">
        <span className="grow" />
        <Button disabled={busy} onClick={() => run(() => openWorkspace())}>
          {t("Open a folder…")}
        </Button>
        <Button className="primary" disabled={busy || !here} onClick={relink}>
          {t("Relink")}
        </Button>
      </div>
    </Modal>
  );
}
