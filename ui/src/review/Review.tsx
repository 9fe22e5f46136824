import "./review.css";
import { t } from "i18next";
import { ArrowLeft, GitCommitHorizontal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Review as Loaded, ReviewScope } from "../api";
import { shownFolder, useApp } from "../app/store";
import { BranchWarning } from "../changes/BranchWarning";
import { Outcome } from "../changes/Outcome";
import { WHOLE_CHAT } from "../changes/store";
import { useChat } from "../chat/store";
import { Counts } from "../code/Diff";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Spinner } from "../kit/Spinner";
import { HostMark } from "../remote/HostMark";
import { useShownHost } from "../remote/store";
import { AgentButtons } from "./AgentButtons";
import { CommitBox } from "./CommitBox";
import { Files } from "./Files";
import { GitBar } from "./GitBar";
import { GitOutput } from "./GitOutput";
import { useKeys } from "./keys";
import { LayoutSwitch } from "./LayoutSwitch";
import { ScopeChooser } from "./ScopeChooser";
import { closeReview, useReview } from "./store";
import { useCommitTicks } from "./useCommitTicks";
import { useFiles } from "./useFiles";
import { useFileVerdicts } from "./useFileVerdicts";
import { useGit } from "./useGit";
import { Waiting } from "./Waiting";

export function Review() {
  return <WorkspaceReview key={useApp(shownFolder)} />;
}

function WorkspaceReview() {
  const scope = useScope();
  const git = useGit();
  const host = useShownHost();
  const { review, files, failure, load } = useFiles(scope);
  const verdicts = useFileVerdicts(scope);
  const ticks = useCommitTicks(scope);
  const sending = useAction();
  const [wantsCommit, setWantsCommit] = useState(false);
  const canCommit = Boolean(git.status) && scope.type !== "branch" && files.some((file) => !file.isIgnored);
  const isCommitting = wantsCommit && Boolean(git.status) && scope.type !== "branch";
  const hasNoScope = git.status === null && scope.type !== "changes";
  const root = useRef<HTMLElement>(null);
  useEffect(() => root.current?.focus(), []);
  useKeys({ escape: closeReview });

  return (
    <section ref={root} className="review" aria-label={t("Review")} tabIndex={-1}>
      <header className="row bar">
        <IconButton icon={ArrowLeft} label={t("Back to the chat")} onClick={closeReview} />
        <b className="fixed">{t("Review")}</b>
        {host !== null && <HostMark of={host} />}
        <ScopeChooser scope={scope} git={git.status ?? null} base={review?.base ?? null} />
        <Counts diffs={files.map((file) => file.review.diff)} />
        <span className="grow" />
        <AgentButtons scope={scope} files={files} action={sending} />
      </header>
      <div className="row review-tools">
        <LayoutSwitch name="hasTree" />
        <LayoutSwitch name="isSplit" />
        <LayoutSwitch name="wraps" />
        <LayoutSwitch name="hidesSpace" />
        {git.status && (
          <GitBar git={git} status={git.status}>
            <Button disabled={!canCommit || isCommitting} onClick={() => setWantsCommit(true)}>
              <GitCommitHorizontal />
              {t("Commit…")}
            </Button>
          </GitBar>
        )}
      </div>
      <div className="stack scrolls review-notices">
        <Waiting />
        {!hasNoScope && <Failed failure={failure ?? verdicts.failure} />}
        <Failed failure={sending.failure} />
        {files.length > 0 && <BranchWarning branch={verdicts.branch} />}
        {review && review.unlisted > 0 && (
          <Callout text={t("{{count}} more files changed, and are not listed.", { count: review.unlisted })} />
        )}
        <GitOutput git={git} />
        <Outcome />
      </div>
      {review || failure ? (
        <Files
          key={JSON.stringify(scope)}
          scope={scope}
          files={files}
          verdicts={verdicts}
          ticks={isCommitting ? ticks : undefined}
          onLoad={load}
          empty={review || hasNoScope ? t("Nothing to review.") : ""}
        />
      ) : (
        <div className="empty">
          <Spinner />
        </div>
      )}
      {isCommitting && (
        <CommitBox scope={scope} files={files} ticks={ticks} git={git} onClose={() => setWantsCommit(false)} />
      )}
      <Footer review={review} hasVerdicts={scope.type === "changes"} />
    </section>
  );
}

/** The scope that was chosen, unless it names another chat or a turn that a rewind took away. */
function useScope(): ReviewScope {
  const chosen = useReview((review) => review.scope);
  const chatId = useChat((chat) => chat.id);
  const turns = useChat((chat) => chat.view.turn);
  const isGone =
    chosen?.type === "changes" && (chosen.chatId !== chatId || ("turn" in chosen.span && chosen.span.turn > turns));
  if (chosen && !isGone) return chosen;
  return chatId === null ? { type: "uncommitted" } : { type: "changes", chatId, span: WHOLE_CHAT };
}

function Footer({ review, hasVerdicts }: { review?: Loaded; hasVerdicts: boolean }) {
  const count = review?.committed ?? 0;
  const verdicts = hasVerdicts ? { Y: t("Keep"), X: t("Revert") } : {};
  const keys = { J: t("Next hunk"), K: t("Previous hunk"), ...verdicts, V: t("Viewed"), Esc: t("Close") };
  return (
    <footer className="row dim small review-keys">
      {Object.entries(keys).map(([key, name]) => (
        <span key={key} className="fixed">
          <kbd className="tag">{key}</kbd> {name}
        </span>
      ))}
      <span className="grow" />
      {count > 0 && <span className="clip">{t("{{count}} committed files are left out.", { count })}</span>}
    </footer>
  );
}
