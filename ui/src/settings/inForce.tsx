import { t } from "i18next";
import { Trash2 } from "lucide-react";
import { api, type Source } from "../api";
import { useApp } from "../app/store";
import { describeScope } from "../approval/wording";
import { useChat } from "../chat/store";
import { useLoad } from "../kit/async";
import { IconButton } from "../kit/Button";

/** Read again whenever the app's state is, as on coming back from an editor. */
export function useInForce() {
  const chatId = useChat((chat) => chat.id);
  const state = useApp((app) => app.state);
  return { chatId, ...useLoad(() => api.settingsInForce({ chatId }), [chatId, state]) };
}

/** Where a row comes from, and its removal unless that is the folder's own file. */
export function Origin({ source, name, onRemove }: { source: Source; name: string; onRemove: () => void }) {
  return (
    <>
      <span className="tag">{describeScope(source)}</span>
      {source !== "folder" && <IconButton icon={Trash2} label={t("Remove {{name}}", { name })} onClick={onRemove} />}
    </>
  );
}
