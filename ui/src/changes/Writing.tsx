import { t } from "i18next";
import { useCallback, useState } from "react";
import { api, type WriteProgress } from "../api";
import { useInterval } from "../kit/async";
import { Button } from "../kit/Button";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { useChanges } from "./store";

/** Work that is over by then shows nothing. */
const POLL_MS = 400;

/** How far the chat's undo, redo or merge is, with a way to stop it. */
export function Writing({ chatId }: { chatId: string | null }) {
  const isWriting = useChanges((changes) => chatId !== null && changes.writing.includes(chatId));
  return chatId !== null && isWriting && <Progress key={chatId} chatId={chatId} />;
}

function Progress({ chatId }: { chatId: string }) {
  const [progress, setProgress] = useState<WriteProgress | null>(null);
  // The work's own request reports a failure.
  const ask = useCallback(() => void api.writeProgress({ chatId }).then(setProgress, () => {}), [chatId]);
  useInterval(ask, POLL_MS);
  if (!progress) return null;
  return (
    <div className="row">
      <Spinner />
      <span className="grow wrap dim" role="status">
        {describe(progress)}
      </span>
      <Button
        disabled={progress.isStopping || !progress.canStop}
        onClick={() => report(api.writeStop({ chatId }).then(ask))}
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
