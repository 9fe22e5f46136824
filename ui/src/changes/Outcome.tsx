import { t } from "i18next";
import { ChevronDown, ChevronRight, Redo2, Undo2, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Virtualizer } from "virtua";
import type { Reason, UndoOutcome } from "../api";
import { useChat } from "../chat/store";
import { HistoryButton } from "../history/HistoryButton";
import { Button, IconButton } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Literal } from "../kit/Visible";
import { explainReason } from "./reasons";
import { askToUndo, type Done, useChanges, useWriting } from "./store";
import { Writing } from "./Writing";

const MAX_FAILURES = 8;
/** After these, an older version is a way out. */
const CONFLICTS: Reason[] = ["changedSince", "mixedEncodings", "together"];

/** How the last undo, rewind or redo went. It names each file that was left, and why. */
export function Outcome() {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const done = useChanges((changes) => changes.done);
  const writing = useWriting(chatId);
  const [unfolded, setUnfolded] = useState<Done | null>(null);
  if (writing) return <Writing chatId={chatId} />;
  if (!done || done.chatId !== chatId) return null;
  const { action, outcome } = done;
  if (running && outcome.skipped.length + outcome.failures.length === 0) return null;
  const hasChanged = countChanged(outcome) > 0;
  const isOpen = unfolded === done;
  const canRedo = action === "rewind" || (action === "undo" && hasChanged);
  const rows = [...skippedRows(outcome), ...(isOpen ? changedRows(outcome) : [])];
  const failures = outcome.failures.slice(0, MAX_FAILURES).map((failure) => failure.message);
  const more = outcome.failures.length - MAX_FAILURES;
  if (more > 0) failures.push(t("{{count}} more", { count: more }));
  return (
    <>
      <div className="card">
        <div className="row card-head">
          {action === "redo" ? <Redo2 /> : <Undo2 />}
          <span className="grow" role="status">
            {summarise(done)}
          </span>
          {hasChanged && (
            <IconButton
              icon={isOpen ? ChevronDown : ChevronRight}
              label={t("Which files")}
              aria-expanded={isOpen}
              onClick={() => setUnfolded(isOpen ? null : done)}
            />
          )}
          {canRedo && !running && <Button onClick={() => askToUndo({ type: "redo", chatId })}>{t("Redo")}</Button>}
          <IconButton icon={X} label={t("Dismiss")} onClick={() => useChanges.setState({ done: null })} />
        </div>
        {rows.length > 0 && (
          <div className="scrolls outcome-files" tabIndex={0}>
            <Virtualizer>{rows}</Virtualizer>
          </div>
        )}
      </div>
      {failures.length > 0 && <Callout text={failures.join("\n")} />}
    </>
  );
}

/** It says "Undone." only of something that was undone. */
export function summarise({ action, outcome }: Done): string {
  const { restored, deleted, moved, skipped, failures } = outcome;
  const hasChanged = countChanged(outcome) > 0;
  const isWhole = skipped.length + failures.length === 0;
  const count = moved.length;
  const written = new Set(restored);
  const untouched = skipped.filter(({ path }) => !written.has(path)).length;
  const sentences = [
    action === "rewind" && t("The chat went back."),
    action === "undo" && hasChanged && (isWhole ? t("Undone.") : t("Partly undone.")),
    action === "redo" && hasChanged && (isWhole ? t("Redone.") : t("Partly redone.")),
    !hasChanged && t("No file changed."),
    restored.length > 0 && t("{{count}} files restored.", { count: restored.length }),
    deleted.length > 0 && t("{{count}} files deleted.", { count: deleted.length }),
    count > 0 && (action === "redo" ? t("{{count}} moved again.", { count }) : t("{{count}} moved back.", { count })),
    outcome.commits && t("{{count}} commits taken back.", { count: outcome.commits.subjects.length }),
    untouched > 0 && t("{{count}} files left as they are.", { count: untouched }),
  ];
  // Chinese has no space after a full stop.
  return sentences.filter(Boolean).join(" ").replaceAll("。 ", "。");
}

function countChanged({ restored, deleted, moved }: UndoOutcome): number {
  return restored.length + deleted.length + moved.length;
}

function skippedRows({ skipped, restored }: UndoOutcome): ReactElement[] {
  const written = new Set(restored);
  return skipped.map(({ path, reason, becauseOf }) => (
    <div key={`left:${reason}:${path}`} className="row outcome-file">
      <Literal className="wrap" text={path} />
      <span className="warning">{written.has(path) ? t("partly left") : t("left")}</span>
      <span className="grow wrap dim small">{explainReason(reason, becauseOf)}</span>
      {CONFLICTS.includes(reason) && <HistoryButton path={path} />}
    </div>
  ));
}

function changedRows({ restored, deleted, moved }: UndoOutcome): ReactElement[] {
  const row = (name: string, tag: string) => (
    <div key={`${tag}:${name}`} className="row outcome-file">
      <Literal className="wrap" text={name} />
      <span className="tag">{tag}</span>
    </div>
  );
  return [
    ...moved.map(({ from, to }) => row(`${from} → ${to}`, t("moved"))),
    ...deleted.map((path) => row(path, t("deleted"))),
    ...restored.map((path) => row(path, t("restored"))),
  ];
}
