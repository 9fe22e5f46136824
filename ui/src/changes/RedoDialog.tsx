import { t } from "i18next";
import { api } from "../api";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { Preview } from "./Preview";
import { askToUndo, settle } from "./store";
import { usePreview } from "./usePreview";
import { useWrite } from "./useWrite";
import { Writing } from "./Writing";

export function RedoDialog({ chatId }: { chatId: string }) {
  const state = usePreview((choices) => api.redoPreview({ chatId, choices }));
  const action = useWrite(chatId, () => askToUndo(null));
  const { count, preview } = state;
  const turns = preview?.turns ?? 0;
  const skips = preview !== undefined && count === 0 && turns === 0;
  const go = async () => {
    await settle(chatId, "redo", api.undoRedo({ chatId, choices: state.choices }));
    askToUndo(null);
  };
  let confirm = t("Redo");
  if (skips) confirm = t("Skip");
  else if (count > 0 && turns === 0) confirm = t("Redo {{count}} files", { count });
  return (
    <Modal title={t("Redo the last undo?")} className="wide" onClose={action.cancel}>
      {turns > 0 && <p>{t("{{count}} turns of the chat come back.", { count: turns })}</p>}
      <Preview direction="redo" state={state} review={(path) => api.redoReview({ chatId, path })} />
      {skips && (
        <p className="dim small">
          {t("Skip changes no file, and Redo goes on to the undo before. Each file's history keeps its versions.")}
        </p>
      )}
      <Writing chatId={chatId} />
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" onClick={action.cancel}>
          {t("Cancel")}
        </Button>
        <span className="grow" />
        <Button className="primary" disabled={!state.isFresh || action.busy} onClick={() => action.run(go)}>
          {confirm}
        </Button>
      </div>
    </Modal>
  );
}
