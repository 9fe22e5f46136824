/** What the user writes to an approval or a question. If that closes without it, the words go to the composer. */

import { useEffect } from "react";
import type { Approval } from "../api";
import { useApp } from "../app/store";
import { addToDraft } from "../composer/drafts";
import { type DraftKey, draftKey, readDraft, setDraft, useDrafts } from "../kit/drafts";

export function replyKey({ chatId, id }: Pick<Approval, "chatId" | "id">): DraftKey {
  return draftKey(chatId, `reply:${id}`);
}

export function useUnsentReplies(chatId: string | null) {
  const approvals = useApp((app) => app.approvals);
  const unsent = useDrafts((drafts) => {
    const open = approvals.map(replyKey);
    const isUnsent = (key: DraftKey) => key.startsWith(replyKey({ chatId, id: "" })) && !open.includes(key);
    return (Object.keys(drafts) as DraftKey[]).find((key) => drafts[key] && isUnsent(key));
  });
  useEffect(() => {
    if (!unsent) return;
    addToDraft(readDraft(unsent));
    setDraft(unsent, "");
  }, [unsent]);
}
