import "./worktrees.css";
import { Comparison } from "./Comparison";
import { MergeDialog } from "./MergeDialog";
import { RemoveDialog } from "./RemoveDialog";
import { useWorktreeDialog } from "./store";
import { WorktreeList } from "./WorktreeList";

export function WorktreeDialogs() {
  const { shown } = useWorktreeDialog();
  switch (shown?.type) {
    case "list":
      return <WorktreeList />;
    case "merge":
      return <MergeDialog chatId={shown.chatId} />;
    case "compare":
      return <Comparison trial={shown.trial} />;
    case "remove":
      return <RemoveDialog worktree={shown.worktree} asBranch={shown.asBranch} />;
    default:
      return null;
  }
}
