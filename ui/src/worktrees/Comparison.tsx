import { t } from "i18next";
import { api, type Worktree } from "../api";
import { useApp } from "../app/store";
import { openChat } from "../chat/store";
import { useTask } from "../chat/tasks";
import { describeCost } from "../chat/usage";
import { Counts } from "../code/Diff";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { late } from "../kit/late";
import { Modal } from "../kit/Modal";
import { Spinner } from "../kit/Spinner";
import { report } from "../kit/toast";
import { IncomingFiles } from "./IncomingFiles";
import { closeWorktreeDialog, showWorktreeDialog, useWorktrees } from "./store";

const Markdown = late(async () => (await import("../code/Markdown")).Markdown);

export function Comparison({ trial }: { trial: string }) {
  const { value = [], failure } = useWorktrees();
  return (
    <Modal title={t("One request, side by side")} className="comparison" onClose={closeWorktreeDialog}>
      <Failed failure={failure} />
      <div className="attempts">
        {value.map(
          (each) =>
            each.trial === trial && each.chatId && <Attempt key={each.id} worktree={each} chatId={each.chatId} />,
        )}
      </div>
    </Modal>
  );
}

function Attempt({ worktree, chatId }: { worktree: Worktree; chatId: string }) {
  const chat = useApp((app) => app.chats.find(({ id }) => id === chatId));
  const { view } = useTask(chatId);
  const { value: merge, failure } = useLoad(() => api.mergePreview({ chatId }), [chatId, chat?.status]);
  const isIdle = chat?.status === "idle";
  const last = view?.rows.findLast((row) => row.kind === "text" || row.kind === "error");
  const name = chat?.model?.model ?? worktree.id;
  return (
    <section className="attempt" aria-label={name}>
      <div className="row">
        <b className="grow clip">{name}</b>
        {chat?.status === "running" && <Spinner />}
        {chat?.status === "waiting" && <span className="warning fixed">{t("waiting")}</span>}
        <Counts diffs={merge?.files.flatMap((file) => file.diff ?? []) ?? []} />
        {view && <span className="dim small fixed">{describeCost(view.usage)}</span>}
      </div>
      <div className="scrolls attempt-answer" tabIndex={0}>
        {last?.kind === "text" && <Markdown text={last.text} />}
        {last?.kind === "error" && <Failed failure={last.failure} />}
      </div>
      <Failed failure={failure} />
      {merge &&
        (merge.files.length > 0 ? (
          <IncomingFiles merge={merge} />
        ) : (
          <p className="dim">{t("There is nothing to bring over.")}</p>
        ))}
      <div className="row actions">
        <Button onClick={() => report(openChat(chatId).then(closeWorktreeDialog))}>{t("Open the chat")}</Button>
        <span className="grow" />
        <Button
          disabled={!isIdle || !merge?.files.length}
          onClick={() => showWorktreeDialog({ type: "merge", chatId })}
        >
          {t("Bring over")}
        </Button>
      </div>
    </section>
  );
}
