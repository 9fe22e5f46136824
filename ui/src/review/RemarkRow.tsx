import { t } from "i18next";
import { MessageSquare, Pencil, ScanSearch, Trash2, X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { api, type ReviewScope } from "../api";
import { refreshChanges } from "../changes/store";
import { Markdown } from "../code/Markdown";
import { useAction } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { useDraft, useDraftOver } from "../kit/drafts";
import { hasCommandKey, isComposing } from "../kit/keys";
import { Literal } from "../kit/Visible";
import type { Anchor } from "./anchors";
import type { Finding } from "./findings";
import type { Line } from "./lines";
import { addRemark, describePlace, focusIfNew, type Remark, removeRemark, wordsKey } from "./remarks";

const MAX_ROWS = 10;

/** `line` is null while its line is not among those that are shown. */
type Props = { remark: Remark; line: Line | null };

export function CommentRow({ remark, line }: Props) {
  const [words, setWords] = useDraft(wordsKey(remark));
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const isDone = event.key === "Escape" || (event.key === "Enter" && hasCommandKey(event.nativeEvent));
    if (!isDone || isComposing(event.nativeEvent)) return;
    leaveField(event);
    if (words.trim() === "") removeRemark(remark);
  };
  return (
    <Box anchor={remark} line={line}>
      <MessageSquare />
      <textarea
        ref={(field) => focusIfNew(remark, field)}
        className="input"
        aria-label={t("Comment on {{place}}", { place: describePlace(remark) })}
        placeholder={t("Write a comment. All of them go to the agent together.")}
        rows={Math.min(MAX_ROWS, Math.max(2, words.split("\n").length))}
        value={words}
        onChange={(event) => setWords(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton icon={Trash2} label={t("Remove the comment")} onClick={() => removeRemark(remark)} />
    </Box>
  );
}

export function CorrectionRow({ remark, line, scope }: Props & { scope: ReviewScope }) {
  const { path, quote } = remark;
  const [text, setText] = useDraftOver(wordsKey(remark), quote);
  const action = useAction();
  const number = line?.new ?? null;
  const canSave = number !== null && text !== quote && !action.busy;
  const save = () => {
    if (!canSave) return;
    action.run(async () => {
      const isAdded = line?.isAdded ?? false;
      await api.reviewCorrect({ scope, path, line: number, old: quote, new: text, isAdded }).finally(refreshChanges);
      removeRemark(remark);
    });
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Enter") save();
    if (event.key !== "Escape") return;
    leaveField(event);
    if (text === quote) removeRemark(remark);
  };
  return (
    <Box anchor={remark} line={line} below={<Failed failure={action.failure} />}>
      <Pencil />
      <input
        ref={(field) => focusIfNew(remark, field)}
        className="input mono"
        aria-label={t("Corrected line")}
        spellCheck={false}
        readOnly={action.busy}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <Button onClick={() => removeRemark(remark)}>{t("Cancel")}</Button>
      <Button className="primary" disabled={!canSave} onClick={save}>
        {t("Save")}
      </Button>
    </Box>
  );
}

export function FindingRow({
  finding,
  line,
  onDismiss,
}: {
  finding: Finding;
  line: Line | null;
  onDismiss: () => void;
}) {
  const makeComment = () => {
    const { text, ...anchor } = finding;
    addRemark("comment", { ...anchor, quote: line?.text ?? "" }, text);
    onDismiss();
  };
  return (
    <Box anchor={finding} line={line} className="finding">
      <ScanSearch />
      <div className="grow">
        <Markdown text={finding.text} />
      </div>
      <Button onClick={makeComment}>{t("Make it a comment")}</Button>
      <IconButton icon={X} label={t("Dismiss")} onClick={onDismiss} />
    </Box>
  );
}

type BoxProps = { anchor: Anchor; line: Line | null; className?: string; below?: ReactNode; children: ReactNode };

function Box({ anchor, line, className = "", below, children }: BoxProps) {
  return (
    <div className={`stack remark ${className}`}>
      {line === null && (
        <div className="row dim">
          <Literal className="wrap" text={describePlace(anchor)} />
          {anchor.quote && <Literal className="grow clip" text={anchor.quote.trim()} />}
        </div>
      )}
      <div className="row">{children}</div>
      {below}
    </div>
  );
}

function leaveField(event: KeyboardEvent<HTMLElement>) {
  event.preventDefault();
  event.currentTarget.closest<HTMLElement>(".diff-rows")?.focus();
}
