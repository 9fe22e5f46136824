import { t } from "i18next";
import { api, type Worktree } from "../api";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { dotted, fileSize, moment } from "../kit/format";
import { Modal } from "../kit/Modal";
import { closeWorktreeDialog, showWorktreeDialog, useWorktrees } from "./store";

export function WorktreeList() {
  const { value: worktrees, failure } = useWorktrees();
  return (
    <Modal title={t("Worktrees")} onClose={closeWorktreeDialog}>
      <Failed failure={failure} />
      {worktrees?.length === 0 && <p className="dim">{t("This folder has none. A new chat can start in one.")}</p>}
      {!!worktrees?.length && (
        <div className="card scrolls">
          {worktrees.map((worktree) => (
            <Row key={worktree.id} worktree={worktree} />
          ))}
        </div>
      )}
    </Modal>
  );
}

function Row({ worktree }: { worktree: Worktree }) {
  const { id, title, path, madeAt, isMissing } = worktree;
  const { value: size } = useLoad(() => api.worktreeSize({ id }), [id]);
  return (
    <div className="row card-row">
      <div className="grow" title={path}>
        <div className="clip">{title ?? id}</div>
        <div className="clip dim small">
          {dotted(isMissing && t("Its folder is gone."), size !== undefined && fileSize(size), moment(madeAt))}
        </div>
      </div>
      <Button onClick={() => showWorktreeDialog({ type: "remove", worktree, asBranch: false })}>{t("Remove")}</Button>
    </div>
  );
}
