import { t } from "i18next";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { api, type JobInfo } from "../api";
import { useAction, useInterval, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { duration } from "../kit/format";
import { Spinner } from "../kit/Spinner";
import { Literal } from "../kit/Visible";
import { describeEnding } from "./ending";
import { Output } from "./Output";
import { Ports } from "./Ports";
import { POLL_MS } from "./useJob";

export function Commands() {
  const jobs = useLoad(api.jobList, []);
  useInterval(jobs.reload, POLL_MS);
  if (jobs.value?.length === 0) {
    return <p className="empty">{t("No jobs. Commands that run in the background, or for over 30 s, show here.")}</p>;
  }
  return (
    <div className="stack jobs scrolls">
      <Failed failure={jobs.failure} />
      {jobs.value
        ?.toSorted((a, b) => b.startedAt - a.startedAt)
        .map((job) => (
          <Job key={job.id} job={job} />
        ))}
    </div>
  );
}

function Job({ job }: { job: JobInfo }) {
  const running = job.ending.type === "running";
  const [open, setOpen] = useState(running);
  const stop = useAction();
  return (
    <div className="card">
      <div className="row card-head">
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <Literal className={open ? "wrap" : "clip"} text={job.command} />
        </button>
        {running && <Spinner />}
        <span className="dim fixed">{running ? duration(Date.now() - job.startedAt) : describeEnding(job.ending)}</span>
        {running && (
          <Button disabled={stop.busy} onClick={() => stop.run(() => api.jobStop({ id: job.id }))}>
            {t("Stop job")}
          </Button>
        )}
      </div>
      <Failed failure={stop.failure} />
      <Ports job={job} />
      {open && <JobOutput id={job.id} running={running} />}
    </div>
  );
}

function JobOutput({ id, running }: { id: string; running: boolean }) {
  const read = useLoad(() => api.jobRead({ id }), [id, running]);
  useInterval(read.reload, running ? POLL_MS : null);
  return read.failure ? (
    <Failed failure={read.failure} />
  ) : (
    <Output text={read.value?.output || t("No output")} isLive />
  );
}
