import { t } from "i18next";
import { Check, Terminal, X } from "lucide-react";
import { useContext } from "react";
import { type Access, api } from "../../api";
import { openPanel } from "../../app/store";
import { describeAccess, describeMoreAccess } from "../../approval/wording";
import { describeEnding } from "../../commands/ending";
import { Output } from "../../commands/Output";
import { Ports } from "../../commands/Ports";
import { useJob } from "../../commands/useJob";
import { Button } from "../../kit/Button";
import { dotted, duration } from "../../kit/format";
import { Spinner } from "../../kit/Spinner";
import { report } from "../../kit/toast";
import { Literal } from "../../kit/Visible";
import { useChat } from "../store";
import { InTask } from "../tasks";
import type { Call } from "../transcript";
import { CallFailure } from "./CallFailure";
import { argument, describeState, isBusy } from "./calls";

export function CommandCard({ call }: { call: Call }) {
  const { result } = call;
  const inTask = useContext(InTask);
  const run = result?.display?.type === "command" ? result.display : null;
  const job = useJob(run);
  const ending = run?.ending.type === "running" ? (job?.ending ?? run.ending) : run?.ending;
  const isGone = job === null && ending?.type === "running";
  const passed = ending?.type === "exited" && ending.code === 0;
  const level = run && describeMoreAccess(run.access);
  const output = run?.output ?? call.output;
  const status = dotted(
    isGone ? t("ended when Belay quit") : ending ? !passed && describeEnding(ending) : describeState(call),
    !!result?.changedFiles && t("changed {{count}} files", { count: result.changedFiles }),
    run?.rehearsed
      ? t("rehearsed, then applied")
      : result && run && run.ending.type !== "running" && duration(result.durationMs),
  );
  return (
    <div className="card command">
      <div className="row card-head">
        <Terminal />
        <Literal className="grow wrap scrolls" text={run?.command ?? argument(call, "command") ?? ""} />
        {run && level && (
          <span className={run.access === "full" ? "tag warning" : "tag"} title={describeAccess(run.access).hint}>
            {level}
          </span>
        )}
        <span className="row fixed">
          <span className="dim">{status}</span>
          {run?.jobId && !isGone && <Button onClick={() => openPanel("commands")}>{t("Show job")}</Button>}
          {isBusy(call) && <Spinner />}
          {passed ? <Check className="good" /> : call.state === "error" && <X className="bad" />}
        </span>
      </div>
      {output.trim() !== "" && <Output key={call.id} text={output} isLive />}
      {job && <Ports job={job} />}
      <CallFailure failure={result?.error} />
      {run?.moreAccess && !inTask && <MoreAccess callId={call.id} access={run.moreAccess} />}
    </div>
  );
}

function MoreAccess({ callId, access }: { callId: string; access: Access }) {
  const chatId = useChat((chat) => chat.id);
  const running = useChat((chat) => chat.view.running);
  return (
    <div className="row card-row">
      <span className="grow dim">
        {t("The sandbox may have caused this. The next level is “{{label}}”.", describeAccess(access))}
      </span>
      <Button disabled={running} onClick={() => chatId && report(api.chatRerun({ chatId, callId, access }))}>
        {t("Run with more access")}
      </Button>
    </div>
  );
}
