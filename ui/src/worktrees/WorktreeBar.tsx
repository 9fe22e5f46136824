import "./worktrees.css";
import { t } from "i18next";
import { Ellipsis, GitFork } from "lucide-react";
import { api } from "../api";
import { askToUndo } from "../changes/store";
import { useChat } from "../chat/store";
import { useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { dotted, fileSize } from "../kit/format";
import { Menu, MenuItem } from "../kit/Menu";
import { showWorktreeDialog, useWorktrees } from "./store";

export function WorktreeBar({ chatId }: { chatId: string }) {
  const running = useChat((chat) => chat.view.running);
  const worktrees = useWorktrees().value ?? [];
  const worktree = worktrees.find((each) => each.chatId === chatId);
  const size = useLoad(async () => worktree && api.worktreeSize({ id: worktree.id }), [worktree?.id, running]).value;
  if (!worktree) return null;
  const { trial, branch, leftOut, isMissing } = worktree;
  const hasRivals = worktrees.some((other) => other.trial === trial && other.id !== worktree.id);
  const remove = (asBranch: boolean) => showWorktreeDialog({ type: "remove", worktree, asBranch });
  const facts = dotted(
    isMissing && t("Its folder is gone."),
    size !== undefined && fileSize(size),
    branch,
    leftOut.length > 0 && t("not copied: {{paths}}", { paths: leftOut.join(", ") }),
  );
  return (
    <section className="row worktree-bar" aria-label={t("Worktree")}>
      <GitFork />
      <b className="fixed">{t("Worktree")}</b>
      <span className="grow clip dim small" title={`${worktree.path}\n${facts}`}>
        {facts}
      </span>
      {trial && hasRivals && (
        <Button onClick={() => showWorktreeDialog({ type: "compare", trial })}>{t("Compare")}</Button>
      )}
      <Button disabled={running || isMissing} onClick={() => showWorktreeDialog({ type: "merge", chatId })}>
        {t("Bring over")}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label={t("More for this worktree")} disabled={running} />}>
        <MenuItem
          label={t("Undo what was brought over")}
          onSelect={() => askToUndo({ type: "undo", chatId, span: { type: "merge" } })}
        />
        {branch && !isMissing && <MenuItem label={t("Keep as a branch…")} onSelect={() => remove(true)} />}
        <MenuItem label={t("Remove the worktree…")} onSelect={() => remove(false)} />
      </Menu>
    </section>
  );
}
