import { t } from "i18next";
import { X } from "lucide-react";
import { useState } from "react";
import { api, type ChatSummary } from "../api";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import { HostMark } from "../remote/HostMark";
import { folderName, setDeleted, useShelf } from "./store";

export function JustDeleted() {
  const chat = useShelf((state) => state.justDeleted);
  if (!chat) return null;
  return (
    <div className="row card just-deleted" role="status" title={chat.title}>
      <span className="grow clip">{t("Deleted")}</span>
      <Button onClick={() => report(setDeleted(chat, false))}>{t("Undo")}</Button>
      <IconButton icon={X} label={t("Dismiss")} onClick={() => useShelf.setState({ justDeleted: null })} />
    </div>
  );
}

export function DeletedChats() {
  const { value: chats, failure, reload } = useLoad(api.chatListDeleted, []);
  const [doomed, setDoomed] = useState<ChatSummary | null>(null);
  const action = useAction();
  const erase = (chat: ChatSummary) =>
    action.run(async () => {
      await api.chatErase({ chatId: chat.id });
      useShelf.setState({ justDeleted: null });
      setDoomed(null);
      reload();
    });
  return (
    <Modal title={t("Deleted chats")} onClose={() => useShelf.setState({ showsDeleted: false })}>
      <p className="dim">
        {chats?.length === 0 ? t("No chat is deleted.") : t("They stay here until you erase them.")}
      </p>
      <div className="stack scrolls">
        {chats?.map((chat) => (
          <div key={chat.id} className="row">
            <span className="clip">{chat.title}</span>
            <span className="grow clip dim small">{folderName(chat)}</span>
            <HostMark of={chat.workspace} />
            <Button onClick={() => action.run(() => setDeleted(chat, false).then(reload))}>{t("Restore")}</Button>
            <Button onClick={() => setDoomed(chat)}>{t("Erase…")}</Button>
          </div>
        ))}
      </div>
      <Failed failure={failure ?? action.failure} />
      {doomed && (
        <Modal title={t("Erase this chat for good?")} onClose={() => setDoomed(null)}>
          <p className="wrap">
            {t("“{{title}}” can't be brought back, and its changes can no longer be undone.", { title: doomed.title })}
          </p>
          {doomed.checkout && <p>{t("Its worktree is removed too. The files stay in the history.")}</p>}
          <Failed failure={action.failure} />
          <div className="row">
            <span className="grow" />
            <Button onClick={() => setDoomed(null)}>{t("Cancel")}</Button>
            <Button className="primary" disabled={action.busy} onClick={() => erase(doomed)}>
              {t("Erase")}
            </Button>
          </div>
        </Modal>
      )}
    </Modal>
  );
}
