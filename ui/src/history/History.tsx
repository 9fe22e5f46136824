import "./history.css";
import { t } from "i18next";
import { ArrowLeft } from "lucide-react";
import { IconButton } from "../kit/Button";
import { Modal } from "../kit/Modal";
import { Literal } from "../kit/Visible";
import { FilePicker } from "./FilePicker";
import { closeHistory, showHistory, useHistory } from "./store";
import { Versions } from "./Versions";

/** The files that have a history, or the versions of one. It can open over an undo's preview. */
export function History() {
  const { filter, path } = useHistory();
  if (filter === null && path === null) return null;
  return (
    <Modal title={t("File history")} className="history" onClose={closeHistory}>
      {path === null ? (
        filter && <FilePicker filter={filter} />
      ) : (
        <>
          <div className="row">
            {filter && <IconButton icon={ArrowLeft} label={t("Back to the files")} onClick={() => showHistory(null)} />}
            <Literal className="grow wrap" text={path} />
          </div>
          <Versions key={path} path={path} />
        </>
      )}
    </Modal>
  );
}
