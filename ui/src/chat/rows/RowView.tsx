import { t } from "i18next";
import { Info } from "lucide-react";
import { memo, type ReactElement } from "react";
import { Markdown } from "../../code/Markdown";
import { Boundary } from "../../kit/Boundary";
import { duration } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
import type { Row } from "../transcript";
import { CommandCard } from "./CommandCard";
import { ErrorRow } from "./ErrorRow";
import { Line } from "./Line";
import { ToolRow } from "./ToolRow";
import { TurnEnd } from "./TurnEnd";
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
  switch (row.kind) {
    case "user":
      return <UserMessage row={row} />;
    case "text":
      return <Markdown text={row.text} />;
    case "reasoning": {
      const live = row.ms === null && latest;
      const thought = row.ms ? t("Thought for {{time}}", { time: duration(row.ms) }) : t("Thought");
      return (
        <Line icon={live && <Spinner />} details={<Markdown text={row.text} />}>
          {live ? t("Thinking") : thought}
        </Line>
      );
    }
    case "call":
      return row.name === "execute_command" ? <CommandCard call={row} /> : <ToolRow call={row} />;
    case "notice":
      return (
        <Line icon={<Info />}>
          <span className="wrap">{row.text}</span>
        </Line>
      );
    case "error":
      return <ErrorRow failure={row.failure} />;
    case "end":
      return <TurnEnd row={row} latest={latest} />;
  }
}
