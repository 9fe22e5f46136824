import { t } from "i18next";
import { Redo2, Undo2, X } from "lucide-react";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { redo, useChanges } from "./store";

const MAX_NAMED = 8;

/** How the last undo, rewind or redo went. It names each kind of file that was left alone. */
export function Outcome() {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const done = useChanges((changes) => changes.done);
  const redoing = useAction();
  if (!done || done.chatId !== chatId) return null;
  const { restored, conflicts, notCovered, failures } = done.outcome;
  const names = (all: string[]) => [
    ...all.slice(0, MAX_NAMED),
    ...(all.length > MAX_NAMED ? [t("{{count}} more", { count: all.length - MAX_NAMED })] : []),
  ];
  const problems = [
    conflicts.length > 0 &&
      t("Left as they are, because they changed again since: {{paths, list}}.", { paths: names(conflicts) }),
    notCovered.length > 0 &&
      t("Left as they are, because there is no copy: {{paths, list}}.", { paths: names(notCovered) }),
    ...names(failures.map((failure) => failure.message)),
  ].filter(Boolean);
  if (running && problems.length === 0) return null;
  const what = { undo: t("Undone."), rewind: t("The chat went back."), redo: t("Redone.") }[done.action];
  const canRedo = done.action === "rewind" || (done.action === "undo" && restored.length > 0);
  return (
    <>
      <div className="card" role="status">
        <div className="row card-head">
          {done.action === "redo" ? <Redo2 /> : <Undo2 />}
          <span className="grow">
            {(canRedo || problems.length === 0) && what} {t("{{count}} files restored.", { count: restored.length })}
          </span>
          {canRedo && !running && (
            <Button disabled={redoing.busy} onClick={() => redoing.run(() => redo(done.chatId))}>
              {t("Redo")}
            </Button>
          )}
          <IconButton icon={X} label={t("Dismiss")} onClick={() => useChanges.setState({ done: null })} />
        </div>
      </div>
      {problems.length > 0 && <Callout text={problems.join("\n")} />}
      <Failed failure={redoing.failure} />
    </>
  );
}
