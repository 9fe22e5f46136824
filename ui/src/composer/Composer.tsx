import "./composer.css";
import { t } from "i18next";
import { Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { api, type ModelChoice } from "../api";
import { refreshApp } from "../app/store";
import { ErrorRow } from "../chat/rows/ErrorRow";
import { send, setMode, useChat, useMode } from "../chat/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { isComposing } from "../kit/keys";
import { Choice } from "../kit/Menu";
import { report } from "../kit/toast";
import { ModelPicker } from "../settings/ModelPicker";
import { isCommand } from "./commands";
import { readDraft, setDraft, useDraft } from "./drafts";
import { Meter } from "./Meter";
import { describeMode, MODES } from "./modes";

export function Composer({ model }: { model: ModelChoice | null }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const mode = useMode();
  const [text, key] = useDraft();
  const sending = useAction();
  const field = useField(text, key);
  const canSend = text.trim() !== "" && !sending.busy;

  // The draft goes only once the message is stored, and what was typed meanwhile stays.
  const submit = (steers: boolean) =>
    sending.run(async () => {
      // A command opens a turn of its own, so it can't steer one.
      await (running && chatId ? api.enqueue(chatId, text, steers && !isCommand(text)) : send(text));
      const now = readDraft(key);
      if (now.startsWith(text)) setDraft(key, now.slice(text.length));
    });
  const stop = () => chatId && report(api.stop(chatId));
  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Escape" && running && !event.repeat) stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (canSend) submit(!event.altKey);
  };

  return (
    <>
      {sending.failure && <ErrorRow failure={sending.failure} />}
      <div className="composer">
        <textarea
          id="message"
          ref={field}
          rows={2}
          aria-label={t("Message")}
          placeholder={
            running
              ? t("Steer this turn, or queue a message for after it")
              : mode === "plan"
                ? t("Ask for a plan")
                : t("Ask for a change")
          }
          value={text}
          onChange={(event) => setDraft(key, event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div className="row">
          <Choice
            name={t("Mode")}
            value={mode}
            values={MODES}
            describe={describeMode}
            onChange={(to) => report(setMode(to))}
          />
          <ModelPicker
            name={t("Model")}
            value={model}
            onChange={(choice) => report(api.selectModel(choice).then(refreshApp))}
          />
          <span className="grow" />
          {running && text.trim() !== "" ? (
            <>
              <Button
                disabled={!canSend}
                title={t("Sent when this turn is done (Alt+Enter)")}
                onClick={() => submit(false)}
              >
                {t("Queue")}
              </Button>
              <Button
                className="primary"
                disabled={!canSend}
                title={t("The model reads it at its next step (Enter)")}
                onClick={() => submit(true)}
              >
                {t("Steer")}
              </Button>
            </>
          ) : (
            <Meter />
          )}
          {running ? (
            <Button onClick={stop}>
              <Square className="stop-sign" />
              {t("Stop")}
            </Button>
          ) : (
            <Button className="primary" disabled={!canSend} onClick={() => submit(false)}>
              {t("Send")}
            </Button>
          )}
        </div>
      </div>
    </>
  );
}

/** The field grows with its text, and takes the focus in each chat that opens. */
function useField(text: string, draftKey: string) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "";
    if (text !== "") field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);
  useEffect(() => {
    if (draftKey && !document.querySelector(".dialog")) field.current?.focus();
  }, [draftKey]);
  return field;
}
