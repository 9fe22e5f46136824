import "./composer.css";
import { t } from "i18next";
import { Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";
import { api, type ModelChoice } from "../api";
import { useApp } from "../app/store";
import { ErrorRow } from "../chat/rows/ErrorRow";
import { setMode, useChat, useMode } from "../chat/store";
import { Button } from "../kit/Button";
import { useDraft } from "../kit/drafts";
import { isComposing } from "../kit/keys";
import { Choice } from "../kit/Menu";
import { useSettled } from "../kit/presses";
import { report } from "../kit/toast";
import { attach, paste } from "./attachments";
import { ChatModel } from "./ChatModel";
import { changeImages, messageKey, useImages, useOwner } from "./drafts";
import { useHistory } from "./history";
import { Images } from "./Images";
import { Meter } from "./Meter";
import { describeMode, MODES } from "./modes";
import { useQuestion, useSubmit, type Way } from "./submit";
import { useSuggestions } from "./suggestions";

export function Composer({ model }: { model: ModelChoice | null }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const problem = useApp((app) => app.state?.problem?.message);
  const mode = useMode();
  const placeholder = usePlaceholder();
  const owner = useOwner();
  const [text, setText] = useDraft(messageKey(owner));
  const field = useField(text, owner);
  const images = useImages(owner);
  const suggestions = useSuggestions(field, text, setText);
  const history = useHistory(text, setText);
  const { usual, canAnswer, canSend, failure, hint, submit } = useSubmit(
    owner,
    text,
    images.length > 0,
    history.remember,
  );
  // Stop and Send take turns in one place.
  const isSettled = useSettled(running);
  useEffect(() => report(api.dropsSubscribe({ channel: (dropped) => report(attach(dropped)) })), []);

  const stop = () => chatId && report(api.chatStop({ chatId }));
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    if (isComposing(event.nativeEvent)) return;
    if (suggestions.takes(event) || history.takes(event)) return event.preventDefault();
    if (event.key === "Escape" && running && !event.repeat) stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (canSend) submit(event.altKey && running ? "queue" : usual);
  };
  const button = (way: Way, label: string, title: string) => (
    <Button className={way === usual ? "primary" : ""} disabled={!canSend} title={title} onClick={() => submit(way)}>
      {label}
    </Button>
  );

  return (
    <>
      {failure && failure.message !== problem && <ErrorRow failure={failure} />}
      <div className="composer">
        {suggestions.list}
        <Images urls={images} onRemove={(gone) => changeImages(owner, (urls) => urls.filter((url) => url !== gone))} />
        {hint && (
          <p className="warning wrap" role="status">
            {hint}
          </p>
        )}
        <textarea
          id="message"
          data-home
          ref={field}
          rows={2}
          aria-label={t("Message")}
          placeholder={placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={paste}
          {...suggestions.fieldProps}
        />
        <div className="row composer-bar">
          <Choice
            name={t("Mode")}
            value={mode}
            values={MODES}
            describe={describeMode}
            onChange={(to) => report(setMode(to))}
          />
          <ChatModel chosen={model} />
          <div className="row composer-actions">
            {running && text.trim() !== "" ? (
              <>
                {button("queue", t("Queue"), t("Sent when this turn is done (Alt+Enter)"))}
                {usual === "steer" && button("steer", t("Steer"), t("The model reads it at its next step (Enter)"))}
                {canAnswer && button("answer", t("Send as answer"), t("Answers the question above"))}
              </>
            ) : (
              <Meter />
            )}
            {running ? (
              <Button key="stop" disabled={!isSettled} onClick={stop}>
                <Square className="stop-sign" />
                {t("Stop")}
              </Button>
            ) : (
              <Button key="send" className="primary" disabled={!canSend || !isSettled} onClick={() => submit("send")}>
                {t("Send")}
              </Button>
            )}
          </div>
        </div>
      </div>
    </>
  );
}

function usePlaceholder(): string {
  const running = useChat((chat) => chat.view.running);
  const question = useQuestion();
  const mode = useMode();
  if (question) return t("Answer the question");
  if (running) return t("Steer this turn, or queue a message for after it");
  return mode === "plan" ? t("Ask for a plan") : t("Ask for a change. @ for files, / for commands");
}

/** The field grows with its text, and takes the focus in each chat that opens. */
function useField(text: string, owner: string) {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "";
    if (text !== "") field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);
  useEffect(() => {
    if (!owner || !field.current || document.querySelector(".dialog")) return;
    // A field that was made with a draft in it has its caret at the start.
    if (document.activeElement !== field.current) field.current.selectionStart = field.current.value.length;
    field.current.focus();
  }, [owner]);
  return field;
}
