import { t } from "i18next";
import { useState } from "react";
import { api, type Removal, type Worktree } from "../api";
import { refreshChats } from "../app/store";
import { refreshChanges } from "../changes/store";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { closeWorktreeDialog } from "./store";

export function RemoveDialog({ worktree, asBranch }: { worktree: Worktree; asBranch: boolean }) {
  const action = useAction();
  const [removal, setRemoval] = useState<Removal | null>(null);
  const remove = async () => {
    const done = await api.worktreeRemove({ id: worktree.id, asBranch });
    await refreshChats();
    refreshChanges();
    // The chat in view says where the work went.
    if (worktree.chatId === useChat.getState().id || (done.inGit.length === 0 && !done.movedTo)) closeWorktreeDialog();
    else setRemoval(done);
  };
  if (removal) return <Kept removal={removal} />;
  return (
    <Modal
      title={asBranch ? t("Keep this work as a branch?") : t("Remove this worktree?")}
      onClose={closeWorktreeDialog}
    >
      {asBranch && (
        <p className="wrap">
          {t(
            "All in it is committed to {{branch}}, with the uncommitted work that it started from. Then it is removed.",
            worktree,
          )}
        </p>
      )}
      <p>
        {t(
          "File history keeps what was not brought over, and git keeps the commits. The chat goes on in your own folder.",
        )}
      </p>
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={closeWorktreeDialog}>
          {t("Cancel")}
        </Button>
        <span className="grow" />
        <Button className="primary" disabled={action.busy} onClick={() => action.run(remove)}>
          {asBranch ? t("Commit and remove") : t("Remove")}
        </Button>
      </div>
    </Modal>
  );
}

function Kept({ removal: { inGit, movedTo } }: { removal: Removal }) {
  return (
    <Modal title={t("The worktree was removed")} onClose={closeWorktreeDialog}>
      {inGit.length > 0 && (
        <p className="wrap">{t("Git keeps its work under {{names}}.", { names: inGit.join(", ") })}</p>
      )}
      {movedTo && <p className="wrap">{t("What the history can't hold was moved to {{path}}.", { path: movedTo })}</p>}
    </Modal>
  );
}
