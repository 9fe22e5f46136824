import "./composer.css";
import { t } from "i18next";
import { Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { api, type ModelChoice } from "../api";
import { useApp } from "../app/store";
import { ErrorRow } from "../chat/rows/ErrorRow";
import { send, setMode, useChat, useMode } from "../chat/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { isComposing } from "../kit/keys";
import { Choice } from "../kit/Menu";
import { report } from "../kit/toast";
import { attach, paste } from "./attachments";
import { ChatModel } from "./ChatModel";
import { isCommand, STATS } from "./commands";
import { changeImages, readDraft, setDraft, useDraft, useDraftImages } from "./drafts";
import { useHistory } from "./history";
import { Images } from "./Images";
import { Meter } from "./Meter";
import { describeMode, MODES } from "./modes";
import { useSuggestions } from "./suggestions";

export function Composer({ model }: { model: ModelChoice | null }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const mode = useMode();
  const placeholder = usePlaceholder();
  const [text, key] = useDraft();
  const sending = useAction();
  const field = useField(text, key);
  const images = useDraftImages(key);
  const suggestions = useSuggestions(field, text, (changed) => setDraft(key, changed));
  const history = useHistory(text, (recalled) => setDraft(key, recalled));
  // The queue holds text only.
  const heldUp = running && images.length > 0;
  const canSend = text.trim() !== "" && !sending.busy && !heldUp;
  useEffect(() => report(api.dropsSubscribe({ channel: (dropped) => report(attach(dropped)) })), []);

  // The draft goes only once the message is stored, and what was typed meanwhile stays.
  const submit = (steers: boolean) =>
    sending.run(async () => {
      if (text.trim() === STATS) {
        useApp.setState({ stats: true });
        return setDraft(key, "");
      }
      // A command opens a turn of its own, so it can't steer one.
      await (running && chatId
        ? api.chatEnqueue({ chatId, text, steers: steers && !isCommand(text) })
        : send(text, undefined, images));
      history.remember();
      changeImages(key, (urls) => urls.filter((url) => !images.includes(url)));
      const now = readDraft(key);
      if (now.startsWith(text)) setDraft(key, now.slice(text.length));
    });
  const stop = () => chatId && report(api.chatStop({ chatId }));
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event.nativeEvent)) return;
    if (suggestions.takes(event) || history.takes(event)) return event.preventDefault();
    if (event.key === "Escape" && running && !event.repeat) stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (canSend) submit(!event.altKey);
  };

  return (
    <>
      {sending.failure && <ErrorRow failure={sending.failure} />}
      <div className="composer">
        {suggestions.list}
        <Images urls={images} onRemove={(gone) => changeImages(key, (urls) => urls.filter((url) => url !== gone))} />
        {heldUp && <p className="dim small">{t("A message with images can be sent once this turn ends.")}</p>}
        <textarea
          id="message"
          ref={field}
          rows={2}
          aria-label={t("Message")}
          placeholder={placeholder}
          value={text}
          onChange={(event) => setDraft(key, event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={paste}
          {...suggestions.fieldProps}
        />
        <div className="row">
          <Choice
            name={t("Mode")}
            value={mode}
            values={MODES}
            describe={describeMode}
            onChange={(to) => report(setMode(to))}
          />
          <ChatModel chosen={model} />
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

function usePlaceholder(): string {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const asked = useApp((app) =>
    app.approvals.some((open) => open.chatId === chatId && open.subject.type === "question"),
  );
  const mode = useMode();
  if (asked) return t("The turn waits for your answer above");
  if (running) return t("Steer this turn, or queue a message for after it");
  return mode === "plan" ? t("Ask for a plan") : t("Ask for a change. @ for files, / for commands");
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
