import { t } from "i18next";
import { api, type ReviewFile, type ReviewScope } from "../api";
import { useChat } from "../chat/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { readDraft, useDraft } from "../kit/drafts";
import { hasCommandKey, isComposing, shortcut } from "../kit/keys";
import { Spinner } from "../kit/Spinner";
import { lateKeys, leaveFocus } from "./lateKeys";
import { reviewKey } from "./saved";
import { Tick } from "./Tick";
import { commitParts } from "./ticks";
import type { CommitTicks } from "./useCommitTicks";
import type { Git } from "./useGit";

const SHORT_HASH = 7;

type Props = { scope: ReviewScope; files: ReviewFile[]; ticks: CommitTicks; git: Git; onClose: () => void };

export function CommitBox({ scope, files, ticks, git, onClose }: Props) {
  const chatId = useChat((chat) => chat.id) ?? undefined;
  const key = reviewKey("message");
  const [message, setMessage] = useDraft(key);
  const drafting = useAction();
  const parts = commitParts(files, ticks);
  const isAll = parts.length > 0 && files.every((file) => file.isIgnored || ticks.of(file) === "all");
  const canCommit = parts.length > 0 && message.trim() !== "" && !git.isBusy;

  const draft = async () => {
    const drafted = await api.gitDraftMessage({ scope, parts, chatId });
    // It goes below whatever the user has written.
    setMessage([readDraft(key).trimEnd(), drafted].filter(Boolean).join("\n\n"));
  };
  const commit = async () => {
    await lateKeys();
    const message = readDraft(key);
    const { hash, subject, alteredByHooks: paths } = await api.gitCommit({ scope, parts, message });
    if (readDraft(key) === message) setMessage("");
    onClose();
    const done = t("Committed {{hash}}: {{subject}}", { hash: hash.slice(0, SHORT_HASH), subject });
    if (paths.length === 0) return done;
    return `${done}\n${t("A hook changed what was committed of {{paths, list}}.", { paths })}`;
  };
  return (
    <div className="stack commit-box">
      <textarea
        className="input mono"
        aria-label={t("Commit message")}
        placeholder={t("Commit message")}
        // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
        autoFocus
        rows={3}
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        onKeyDown={({ nativeEvent: event }) => {
          if (event.key === "Enter" && hasCommandKey(event) && !isComposing(event) && canCommit) git.run(commit);
        }}
      />
      <Failed failure={drafting.failure} />
      <div className="row">
        <Tick
          label={t("Include all files")}
          isOn={isAll}
          isPartly={parts.length > 0}
          onChange={(isOn) => ticks.setAll(files, isOn)}
        />
        <span className="grow clip dim small">
          {t("{{count}} files ticked. Only what is ticked goes into the commit.", { count: parts.length })}
        </span>
        {drafting.busy && <Spinner />}
        <Button disabled={parts.length === 0 || drafting.busy} onClick={() => drafting.run(draft)}>
          {t("Draft a message")}
        </Button>
        <Button onClick={onClose}>{t("Cancel")}</Button>
        <Button
          className="primary"
          keys={shortcut("Enter")}
          disabled={!canCommit}
          onMouseDown={leaveFocus}
          onClick={() => git.run(commit)}
        >
          {t("Commit")}
        </Button>
      </div>
    </div>
  );
}
