import { t } from "i18next";
import { api, type WriteProgress } from "../api";
import { Button } from "../kit/Button";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { refreshProgress, useWriting } from "./store";

/** How far the chat's undo, redo or merge is, with a way to stop it. */
export function Writing({ chatId }: { chatId: string | null }) {
  const progress = useWriting(chatId)?.progress;
  if (chatId === null || !progress) return null;
  return (
    <div className="row">
      <Spinner />
      <span className="grow wrap dim" role="status">
        {describe(progress)}
      </span>
      <Button
        disabled={progress.isStopping || !progress.canStop}
        onClick={() => report(api.writeStop({ chatId }).then(() => refreshProgress(chatId)))}
      >
        {t("Stop")}
      </Button>
    </div>
  );
}

function describe({ done, total, isStopping }: WriteProgress): string {
  if (isStopping) return t("Stopping, and putting back what was written…");
  if (total === 0) return t("Getting ready…");
  return t("Written: {{done, number}} of {{total, number}}", { done, total });
}
