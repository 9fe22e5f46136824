import "./code.css";
import { t } from "i18next";
import { MessageSquarePlus } from "lucide-react";
import { memo, type ReactElement, type ReactNode } from "react";
import { Virtualizer } from "virtua";
import type { DiffLine, FileDiff, Hunk } from "../api";
import { IconButton } from "../kit/Button";
import { Literal, Visible } from "../kit/Visible";
import { errorsAt, LineErrors, useProblems } from "./problems";
import { languageOf, markTokens, type Token, useTokens } from "./tokens";

/** Lines are drawn and coloured in pieces of this many, and only near the view. */
const PIECE_LINES = 50;
export const SIGNS = { context: " ", added: "+", removed: "−" };

export type NumberedLine = DiffLine & { number: number };
export type Extras = {
  hunkActions?: (hunk: Hunk) => ReactNode;
  onComment?: (line: NumberedLine) => void;
  marksErrors?: boolean;
};

export function Diffs({ diffs }: { diffs: FileDiff[] }) {
  return (
    <div className="card diffs" tabIndex={0}>
      <Virtualizer>
        {diffs.flatMap((diff) => [
          <div key={diff.path} className="row diff-file">
            <FileTitle diff={diff} />
          </div>,
          ...diffPieces(diff),
        ])}
      </Virtualizer>
    </div>
  );
}

function FileTitle({ diff }: { diff: FileDiff }) {
  const kind = { created: t("new"), deleted: t("deleted"), modified: null }[diff.kind];
  return (
    <>
      <Literal className="wrap" text={diff.path} />
      <Tags tags={[kind, encodingOf(diff), diff.crlf && "CRLF"]} />
      <span className="grow" />
      <Counts diffs={[diff]} />
    </>
  );
}

export function Tags({ tags }: { tags: (string | false | null | undefined)[] }) {
  return tags.map(
    (tag) =>
      tag && (
        <span key={tag} className="tag">
          {tag}
        </span>
      ),
  );
}

/** Nothing for a file that is and was plain UTF-8. */
export function encodingOf({ encoding, earlierEncoding }: FileDiff): string | null {
  return earlierEncoding ? `${earlierEncoding} → ${encoding ?? "UTF-8"}` : encoding;
}

export function Counts({ diffs }: { diffs: { added: number; removed: number }[] }) {
  const added = diffs.reduce((sum, diff) => sum + diff.added, 0);
  const removed = diffs.reduce((sum, diff) => sum + diff.removed, 0);
  return (
    <>
      {added > 0 && <span className="mono good fixed">+{added}</span>}
      {removed > 0 && <span className="mono bad fixed">−{removed}</span>}
    </>
  );
}

/** A file's hunks, as the items of a virtual list. */
export function diffPieces(diff: FileDiff, { hunkActions, ...extras }: Extras = {}): ReactElement[] {
  const pieces = diff.hunks.flatMap((hunk) => {
    const key = `${diff.path}:${hunk.id}`;
    const items = [
      <div key={key} className="row diff-hunk">
        <span className="mono dim grow">{t("line {{number}}", { number: hunk.newStart })}</span>
        {hunkActions?.(hunk)}
      </div>,
    ];
    for (let from = 0; from < hunk.lines.length; from += PIECE_LINES) {
      items.push(<Lines key={`${key}:${from}`} path={diff.path} hunk={hunk} from={from} {...extras} />);
    }
    return items;
  });
  const note =
    (diff.binary && t("This file is not text.")) ||
    (diff.omittedLines > 0 && t("{{count}} more lines are not shown.", { count: diff.omittedLines }));
  return note
    ? [
        ...pieces,
        <p key={`${diff.path}:note`} className="diff-hunk dim">
          {note}
        </p>,
      ]
    : pieces;
}

const Lines = memo(function Lines({
  path,
  hunk,
  from,
  onComment,
  marksErrors,
}: { path: string; hunk: Hunk; from: number } & Extras) {
  const lines = numbered(hunk, from);
  const problems = useProblems(marksErrors ? path : null, "");
  const tokens = useTokens(
    lines.map((line) => line.text),
    languageOf(path),
  );
  return lines.map((line, at) => (
    <div key={`${line.kind}${line.number}`} className={`mono diff-line ${line.kind}`}>
      <span className="diff-number">
        {line.kind !== "removed" && line.number}
        {onComment && (
          <IconButton icon={MessageSquarePlus} label={t("Comment on this line")} onClick={() => onComment(line)} />
        )}
      </span>
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <LineText line={line} tokens={tokens[at] ?? []}>
        {line.kind !== "removed" && <LineErrors errors={errorsAt(problems, line.number, line.text)} />}
      </LineText>
    </div>
  ));
});

type LineProps = { line: DiffLine; tokens: Token[]; children?: ReactNode };

export function LineText({ line: { marks, end }, tokens, children }: LineProps) {
  return (
    <span className="wrap">
      {markTokens(tokens, marks).map(({ content, color, start, marked }) => (
        <span key={start} className={marked ? "changed-word" : undefined} style={{ color }}>
          <Visible text={content} />
        </span>
      ))}
      {end && <span className="tag line-end">{end === "none" ? t("no line end") : end.toUpperCase()}</span>}
      {children}
    </span>
  );
}

/** A removed line has its old number, any other its new one. */
function numbered(hunk: Hunk, from: number): NumberedLine[] {
  let [before, after] = [hunk.oldStart - 1, hunk.newStart - 1];
  const lines: NumberedLine[] = [];
  hunk.lines.slice(0, from + PIECE_LINES).forEach((line, at) => {
    if (line.kind !== "added") before += 1;
    if (line.kind !== "removed") after += 1;
    if (at >= from) lines.push({ ...line, number: line.kind === "removed" ? before : after });
  });
  return lines;
}
