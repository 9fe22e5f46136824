import { t } from "i18next";
import { GitFork } from "lucide-react";
import { Failed } from "../../kit/Callout";
import { dollars, dotted, duration } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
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
  const note = dotted(
    describeState(call),
    result && task && duration(result.durationMs),
    typeof task?.costUsd === "number" && dollars(task.costUsd),
  );
  return (
    <>
      <Line icon={result ? <GitFork /> : <Spinner />} details={id && <Task id={id} />}>
        <span className="fixed">{t("Sub-task")}</span>
        <span className="clip">{argument(call, "prompt")}</span>
        {note && <span className="fixed">· {note}</span>}
      </Line>
      <CallFailure failure={result?.error} />
    </>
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
