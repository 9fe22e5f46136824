import { t } from "i18next";
import { Clock, CornerDownRight, Pencil, X } from "lucide-react";
import { api, type Queued } from "../api";
import { useChat } from "../chat/store";
import { Button, IconButton } from "../kit/Button";
import { report } from "../kit/toast";
import { addToDraft } from "./drafts";

/** Messages that wait. After a turn that did not end well, they wait for the user. */
export function Queue() {
  const chatId = useChat((chat) => chat.id);
  const queue = useChat((chat) => chat.view.queue);
  const running = useChat((chat) => chat.view.running);
  if (chatId === null || queue.length === 0) return null;
  const edit = ({ id, text }: Queued) => {
    addToDraft(text);
    report(api.chatDequeue({ chatId, id }));
  };
  return (
    <section className="card queue" aria-label={t("Waiting messages")}>
      {queue.map((message, at) => (
        <div key={message.id} className="row card-row">
          {running && !message.parked && message.steers ? (
            <CornerDownRight className="dim" />
          ) : (
            <Clock className="dim" />
          )}
          <span className="grow clip">{message.text}</span>
          <span className="dim small fixed">
            {!running || message.parked ? t("not sent") : message.steers ? t("at the next step") : t("after this turn")}
          </span>
          {!running && at === 0 && (
            <Button onClick={() => report(api.chatSendQueued({ chatId }))}>{t("Send now")}</Button>
          )}
          <IconButton icon={Pencil} label={t("Move back to the draft")} onClick={() => edit(message)} />
          <IconButton
            icon={X}
            label={t("Remove this message")}
            onClick={() => report(api.chatDequeue({ chatId, id: message.id }))}
          />
        </div>
      ))}
    </section>
  );
}
