import { t } from "i18next";
import { api } from "../api";
import { useInterval, useLoad } from "../kit/async";
import { megabytes } from "../kit/format";
import { Spinner } from "../kit/Spinner";
import { Setting } from "../settings/Setting";

const POLL_MS = 500;

/** The progress of the first copy of a folder, which commands that may write wait for. */
export function FirstLook() {
  const { value: status, reload } = useLoad(api.journalStatus, []);
  useInterval(reload, status?.ready === false ? POLL_MS : null);
  if (!status || status.ready || status.filesToCopy + status.waitingCalls === 0) return null;
  return (
    <span className="row dim small" title={t("Commands that may change files wait for this. Reads and edits don't.")}>
      <Spinner />
      <span className="clip">
        {status.filesToCopy === 0
          ? t("Preparing undo…")
          : t("Preparing undo: {{copiedFiles, number}} of {{filesToCopy, number}} files", status)}
      </span>
    </span>
  );
}

export function SpaceUsed() {
  const { value: status, failure } = useLoad(api.journalStatus, []);
  return (
    <Setting label={t("Used for undo in this workspace")} hint={failure?.message}>
      {status && megabytes(status.usedBytes)}
    </Setting>
  );
}
