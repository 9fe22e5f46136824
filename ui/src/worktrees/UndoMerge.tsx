import { t } from "i18next";
import { api } from "../api";
import { askToUndo, useChanges } from "../changes/store";
import { useChat } from "../chat/store";
import type { Row } from "../chat/transcript";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";

const SPAN = { type: "merge" } as const;

/** Beside the notice of the last merge, while some merge is not undone. */
export function UndoMerge({ row }: { row: Row }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  const isLast = useChat((chat) => chat.view.rows.findLast(isOfAMerge) === row);
  const revision = useChanges((changes) => changes.revision);
  const load = async () => (chatId !== null && isLast ? (await api.changesList({ chatId, span: SPAN })).files : []);
  const { value: files = [] } = useLoad(load, [chatId, isLast, revision]);
  if (chatId === null || files.length === 0) return null;
  return (
    <Button disabled={running} onClick={() => askToUndo({ type: "undo", chatId, span: SPAN })}>
      {t("Undo this")}
    </Button>
  );
}

function isOfAMerge(row: Row): boolean {
  return row.kind === "notice" && row.notice?.type === "broughtOver";
}
