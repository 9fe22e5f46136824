import { t } from "i18next";
import { History, Pencil } from "lucide-react";
import { askToUndo } from "../../changes/store";
import { Images } from "../../composer/Images";
import { IconButton } from "../../kit/Button";
import { useChat } from "../store";
import type { RowOf } from "../transcript";

export function UserMessage({ row: { text, turn, images } }: { row: RowOf<"user"> }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const ask = (type: "edit" | "rewind") => chatId && askToUndo({ type, chatId, turn, text, images });
  return (
    <div className="user-message">
      <div className="grow wrap scrolls">
        {text}
        <Images urls={images} />
      </div>
      <div className="message-actions">
        <IconButton icon={Pencil} label={t("Edit this message")} disabled={running} onClick={() => ask("edit")} />
        <IconButton
          icon={History}
          label={t("Go back to before this message")}
          disabled={running}
          onClick={() => ask("rewind")}
        />
      </div>
    </div>
  );
}
