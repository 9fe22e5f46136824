import { t } from "i18next";
import { Clock, CornerDownRight, Image, Pencil, X } from "lucide-react";
import { useState } from "react";
import { api, type Queued } from "../api";
import { useChat } from "../chat/store";
import { Button, IconButton } from "../kit/Button";
import { report } from "../kit/toast";
import { returnToDraft } from "./drafts";

/** Messages that wait. After a turn that did not end well, each waits until the user sends it. */
export function Queue() {
  const chatId = useChat((chat) => chat.id);
  const queue = useChat((chat) => chat.view.queue);
  if (chatId === null || queue.length === 0) return null;
  return (
    <section className="card queue" aria-label={t("Waiting messages")}>
      {queue.map((message) => (
        <Waiting key={message.id} chatId={chatId} message={message} />
      ))}
    </section>
  );
}

function Waiting({ chatId, message: { id, text, images, steers, parked } }: { chatId: string; message: Queued }) {
  const running = useChat((chat) => chat.view.running);
  const [isOpen, setOpen] = useState(false);
  const isHeld = parked || !running;
  const remove = () => report(api.chatDequeue({ chatId, id }));
  const edit = () => {
    returnToDraft(chatId, text, images);
    remove();
  };
  return (
    <div className="row card-row">
      {!isHeld && steers ? <CornerDownRight className="dim" /> : <Clock className="dim" />}
      <button
        type="button"
        className={`grow queued-text ${isOpen ? "wrap" : "clip"}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {text}
      </button>
      {images && <Image className="dim" role="img" aria-label={t("With images")} />}
      <span className="dim small fixed">
        {isHeld ? t("not sent") : steers ? t("at the next step") : t("after this turn")}
      </span>
      {!running && <Button onClick={() => report(api.chatSendQueued({ chatId, id }))}>{t("Send now")}</Button>}
      <IconButton icon={Pencil} label={t("Move back to the draft")} onClick={edit} />
      <IconButton icon={X} label={t("Remove this message")} onClick={remove} />
    </div>
  );
}
