import { t } from "i18next";
import { type ReactElement, useCallback, useEffect, useState } from "react";
import { Virtualizer } from "virtua";
import { useInterval } from "../kit/async";
import { Callout } from "../kit/Callout";
import { useFollow } from "../kit/follow";
import { Spinner } from "../kit/Spinner";
import { usePaging } from "./paging";
import { ReadGroup, readFiles } from "./rows/ReadGroup";
import { RowView } from "./rows/RowView";
import { useChat } from "./store";
import type { Progress, Retry, Row } from "./transcript";

export function Transcript() {
  const { rows, running, retry, turn, compacting, progress, prepended } = useChat((chat) => chat.view);
  const { scroller, content, following } = useFollow();
  useEffect(() => {
    if (turn > 0) following.current = true;
  }, [turn, following]);
  const shifted = usePaging(scroller, following, prepended);
  const last = rows.at(-1);
  const showsActivity =
    (last?.kind === "call" && last.result === null) || (last?.kind === "reasoning" && last.ms === null);
  return (
    <div className="transcript grow scrolls" ref={scroller} role="log" aria-label={t("Transcript")} aria-busy={running}>
      <div className="column" ref={content}>
        <Virtualizer scrollRef={scroller} shift={shifted} bufferSize={1200} startMargin={14}>
          {items(rows, prepended)}
        </Virtualizer>
        {retry && <Countdown retry={retry} />}
        {running && !retry && !showsActivity && (
          <div className="row line">
            <Spinner />
            {compacting ? t("Summarising older history") : describeProgress(progress)}
          </div>
        )}
      </div>
    </div>
  );
}

function describeProgress(progress: Progress | null): string {
  if (progress === null) return t("Working");
  const { activity, amount } = progress;
  if (activity === "loading") return t("The server is loading the model");
  if (activity === "writing") return t("The model is writing ({{amount}} characters)", { amount });
  if (amount === null) return t("The model is reading the request");
  return t("The model is reading the request ({{amount}}%)", { amount });
}

/** Neighbouring reads fold into one line. A row's key is its distance from the first row that was loaded. */
export function items(rows: Row[], prepended = 0): ReactElement[] {
  const lastEnd = rows.findLastIndex((row) => row.kind === "end" || row.kind === "user");
  const shown: ReactElement[] = [];
  for (let at = 0, row = rows[0]; row; row = rows[++at]) {
    const key = at - prepended;
    const files = [...readFiles(row)];
    while (files.length > 0 && readFiles(rows[at + 1]).length > 0) files.push(...readFiles(rows[++at]));
    shown.push(
      files.length > 0 ? <ReadGroup key={key} files={files} /> : <RowView key={key} row={row} latest={at >= lastEnd} />,
    );
  }
  return shown;
}

function Countdown({ retry: { until, message, attempt, maxAttempts } }: { retry: Retry }) {
  const [, redraw] = useState(0);
  useInterval(
    useCallback(() => redraw(Date.now()), []),
    250,
  );
  const seconds = Math.ceil((until - Date.now()) / 1000);
  const when = seconds > 0 ? t("Trying again in {{seconds}} s", { seconds }) : t("Trying again");
  return (
    <Callout text={`${message}\n${t("{{when}} ({{attempt}} of {{maxAttempts}})", { when, attempt, maxAttempts })}`} />
  );
}
