import { t } from "i18next";
import { Maximize2, Undo2 } from "lucide-react";
import { api, type ChangedFile, type Span } from "../api";
import { useChat } from "../chat/store";
import { Counts } from "../code/Diff";
import { useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { openReview } from "../review/store";
import { nameOf } from "./FileLabel";
import { askToUndo, review, useChanges } from "./store";

const MAX_NAMED = 12;

/** What a turn changed and is not yet undone. */
export function TurnCard({ turn }: { turn: number }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const revision = useChanges((changes) => changes.revision);
  const span: Span = { type: "turn", turn };
  const { value, failure } = useLoad(
    async () => (chatId === null ? null : api.changesList({ chatId, span })),
    [chatId, turn, revision],
  );
  if (failure) return <p className="dim small">{failure.message}</p>;
  const files = value?.files.filter((file) => !file.generated) ?? [];
  if (chatId === null || files.length === 0) return null;
  const uncovered = files.filter((file) => file.undoable === "notCovered");
  return (
    <div className="card turn-card">
      <div className="row card-head">
        <b className="fixed">{t("{{count}} files changed", { count: files.length })}</b>
        <Counts diffs={files} />
        <span className="grow clip dim small">{names(files)}</span>
        <Button disabled={running} onClick={() => askToUndo({ type: "undo", chatId, span })}>
          <Undo2 />
          {t("Undo turn")}
        </Button>
        <Button onClick={() => review(chatId, span)}>{t("Review")}</Button>
        <IconButton
          icon={Maximize2}
          label={t("Open the full review of this turn")}
          onClick={() => openReview({ type: "changes", chatId, span })}
        />
      </div>
      {uncovered.length > 0 && (
        <p className="card-row dim small wrap">{t("Can't be undone: {{paths}}", { paths: names(uncovered) })}</p>
      )}
    </div>
  );
}

function names(files: ChangedFile[]): string {
  return files.slice(0, MAX_NAMED).map(nameOf).join(", ") + (files.length > MAX_NAMED ? ", …" : "");
}
