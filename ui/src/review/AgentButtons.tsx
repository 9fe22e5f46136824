import { t } from "i18next";
import type { ReviewFile, ReviewScope } from "../api";
import { useChat } from "../chat/store";
import type { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { readDraft, useDrafts } from "../kit/drafts";
import { Spinner } from "../kit/Spinner";
import { lateKeys, leaveFocus } from "./lateKeys";
import { type Remark, sendComments, useRemarks, wordsKey } from "./remarks";
import { reviewMessage } from "./request";
import { openReview } from "./store";
import { tellAgent } from "./tell";

type Props = { scope: ReviewScope; files: ReviewFile[]; action: ReturnType<typeof useAction> };

export function AgentButtons({ scope, files, action }: Props) {
  const running = useChat((chat) => chat.view.running);
  const remarks = useRemarks();
  const count = useDrafts(() => remarks.filter(isWritten).length);
  const run = (work: () => Promise<unknown>) => {
    // A message starts a turn, and maybe a chat. Neither must take the place of what is being reviewed.
    const isLastTurn = scope.type === "changes" && scope.span.type === "lastTurn";
    openReview(isLastTurn ? { ...scope, span: { type: "turn", turn: useChat.getState().view.turn } } : scope);
    action.run(work);
  };
  const send = async () => {
    await lateKeys();
    await sendComments(remarks.filter(isWritten), files);
  };
  return (
    <>
      {running && (
        <span className="row dim small" role="status">
          <Spinner />
          <span className="clip">{t("The agent is working")}</span>
        </span>
      )}
      <Button
        disabled={action.busy || running || files.length === 0}
        onClick={() => run(() => tellAgent(reviewMessage(scope)))}
      >
        {t("Ask for a review")}
      </Button>
      {count > 0 && (
        <Button className="primary" disabled={action.busy} onMouseDown={leaveFocus} onClick={() => run(send)}>
          {t("Send {{count}} comments", { count })}
        </Button>
      )}
    </>
  );
}

function isWritten(remark: Remark): boolean {
  return remark.kind === "comment" && readDraft(wordsKey(remark)).trim() !== "";
}
