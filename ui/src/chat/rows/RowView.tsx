import { t } from "i18next";
import { BookOpen, CornerDownRight, FoldVertical, Info, Play, Terminal } from "lucide-react";
import { memo, type ReactElement, useContext } from "react";
import { Markdown } from "../../code/Markdown";
import { Images } from "../../composer/Images";
import { Boundary } from "../../kit/Boundary";
import { duration } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
import { Literal } from "../../kit/Visible";
import { translate } from "../../locales/backend";
import { UndoMerge } from "../../worktrees/UndoMerge";
import { InTask } from "../tasks";
import type { Call, Row } from "../transcript";
import { CommandCard } from "./CommandCard";
import { ErrorRow } from "./ErrorRow";
import { Line } from "./Line";
import { Answered, Completed, Todos } from "./Talk";
import { TaskRow } from "./TaskRow";
import { ToolRow } from "./ToolRow";
import { describeFinish, TurnEnd } from "./TurnEnd";
import { UserMessage } from "./UserMessage";

/** `latest`: no turn has begun or ended since this row. */
type Props = { row: Row; latest: boolean };

export const RowView = memo(function RowView(props: Props) {
  return (
    <div className={`entry ${props.row.kind}`}>
      <Boundary>
        <Content {...props} />
      </Boundary>
    </div>
  );
});

function Content({ row, latest }: Props): ReactElement {
  const inTask = useContext(InTask);
  switch (row.kind) {
    case "user":
      if (row.text === "") return <Line icon={<Play />}>{t("You let it go on")}</Line>;
      return inTask ? <p className="dim wrap">{row.text}</p> : <UserMessage row={row} />;
    case "steered":
      return (
        <div className="user-message steering">
          <CornerDownRight role="img" aria-label={t("Said during the turn")} />
          <div className="grow wrap scrolls">
            {row.text}
            <Images urls={row.images} />
          </div>
        </div>
      );
    case "woken":
      return <Line icon={<Terminal />}>{t("A job has ended, so the turn goes on.")}</Line>;
    case "instructions":
      return (
        <Line icon={<BookOpen />}>
          <span className="fixed">{t("Instructions from")}</span>
          <Literal className="wrap" text={row.paths.join(", ")} />
        </Line>
      );
    case "compacted":
      if (row.summary === null)
        return <Line icon={<FoldVertical />}>{t("Set old tool output aside, to make room")}</Line>;
      return (
        <Line icon={<FoldVertical />} details={row.summary && <Markdown text={row.summary} />}>
          {row.byModel ? t("Summarised older history") : t("Trimmed older history, without a summary by the model")}
        </Line>
      );
    case "text":
      return <Markdown text={row.text} live={latest} />;
    case "reasoning": {
      const live = row.ms === null && latest;
      const thought = row.ms ? t("Thought for {{time}}", { time: duration(row.ms) }) : t("Thought");
      return (
        <Line icon={live && <Spinner />} details={<Markdown text={row.text} live={live} />}>
          {live ? t("Thinking") : thought}
        </Line>
      );
    }
    case "call":
      return <CallRow call={row} />;
    case "notice":
      return (
        <Line icon={<Info />}>
          <span className="wrap">{translate(row.notice, row.text)}</span>
          {row.notice?.type === "broughtOver" && <UndoMerge row={row} />}
        </Line>
      );
    case "error":
      return <ErrorRow failure={row.failure} />;
    case "end":
      return inTask ? <p className="dim">{describeFinish(row.reason)}</p> : <TurnEnd row={row} latest={latest} />;
  }
}

function CallRow({ call }: { call: Call }) {
  const display = call.result?.display;
  if (call.name === "execute_command") return <CommandCard call={call} />;
  if (call.name === "new_task") return <TaskRow call={call} />;
  if (display?.type === "todos") return <Todos todos={display.todos} />;
  if (display?.type === "answered") return <Answered question={display.question} answer={display.answer} />;
  if (display?.type === "completed") return <Completed result={display.result} />;
  return <ToolRow call={call} />;
}
