import { t } from "i18next";
import { GitFork } from "lucide-react";
import { Markdown } from "../../code/Markdown";
import { Button } from "../../kit/Button";
import { Failed } from "../../kit/Callout";
import { dollars, dotted, duration } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
import { isReviewCall, scopeIn } from "../../review/request";
import { openReview } from "../../review/store";
import { useChat } from "../store";
import { items } from "../Transcript";
import { InTask, useTask } from "../tasks";
import type { Call } from "../transcript";
import { CallFailure } from "./CallFailure";
import { argument, describeState } from "./calls";
import { Line } from "./Line";

export function TaskRow({ call }: { call: Call }) {
  const { result } = call;
  const task = result?.display?.type === "task" ? result.display : null;
  const id = task?.chatId ?? call.taskId;
  const isReview = isReviewCall(call);
  const note = dotted(
    describeState(call),
    result && task && duration(result.durationMs),
    typeof task?.costUsd === "number" && dollars(task.costUsd),
  );
  return (
    <>
      <Line icon={result ? <GitFork /> : <Spinner />} details={id && <Task id={id} />}>
        <span className="fixed">{isReview ? t("Review") : t("Sub-task")}</span>
        {!isReview && <span className="clip">{argument(call, "prompt")}</span>}
        {note && <span className="fixed">· {note}</span>}
      </Line>
      {isReview && task && <Report call={call} text={task.report} />}
      <CallFailure failure={result?.error} />
    </>
  );
}

function Report({ call, text }: { call: Call; text: string }) {
  const open = () => {
    const { id, view } = useChat.getState();
    const asked = view.rows.slice(0, view.rows.indexOf(call)).findLast((row) => row.kind === "user");
    openReview(id !== null && asked ? scopeIn(asked, id) : undefined);
  };
  return (
    <div className="card">
      <div className="card-row">
        <Markdown text={text} />
      </div>
      <div className="row card-head">
        <span className="grow" />
        <Button onClick={open}>{t("Show on the lines")}</Button>
      </div>
    </div>
  );
}

function Task({ id }: { id: string }) {
  const { view, failure } = useTask(id);
  return (
    <section className="task" aria-label={t("Sub-task")}>
      <Failed failure={failure} />
      <InTask value={true}>{view && items(view.rows)}</InTask>
      {!failure && (!view || view.running) && <Line icon={<Spinner />}>{t("Working")}</Line>}
    </section>
  );
}
