import { api, type CommandRun, type JobInfo } from "../api";
import { useChat } from "../chat/store";
import { useInterval, useLoad } from "../kit/async";

/** Jobs outlive their turns, so no chat's events tell of them. */
export const POLL_MS = 700;

/** The job that a command became, as it is now. Null if Belay has ended since with no word of it. */
export function useJob(run: CommandRun | null): JobInfo | null | undefined {
  const chatId = useChat((chat) => chat.id);
  const { value: job, reload } = useLoad(async () => {
    if (!run?.jobId || chatId === null) return undefined;
    const jobs = await api.chatJobs({ chatId });
    return jobs.find(({ id, startedAt }) => id === run.jobId && startedAt === run.jobStartedAt) ?? null;
  }, [chatId, run]);
  useInterval(reload, job?.ending.type === "running" ? POLL_MS : null);
  return job;
}
