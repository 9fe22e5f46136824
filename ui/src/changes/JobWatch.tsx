import { useEffect, useRef } from "react";
import { api } from "../api";
import { refreshChanges, useChanges, WHOLE_CHAT } from "./store";

export const PAUSE_MS = 1_500;
/** A slow look is followed by a pause this many times as long, so that it is drawn before the next begins. */
const SLOW_FACTOR = 5;

/** No event tells what a job writes. While one runs, and once more after its end, each refresh leads to another. */
export function JobWatch({ chatId }: { chatId: string }) {
  const revision = useChanges((changes) => changes.revision);
  const wasRunning = useRef(false);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each refresh starts the next round
  useEffect(() => {
    let wanted = true;
    const round = async () => {
      const isRunning = (await api.jobList()).some((job) => job.ending.type === "running");
      if (!wanted || (!isRunning && !wasRunning.current)) return;
      wasRunning.current = isRunning;
      const began = Date.now();
      // The panel shows its own failures.
      await api.changesList({ chatId, span: WHOLE_CHAT }).catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, Math.max(PAUSE_MS, SLOW_FACTOR * (Date.now() - began))));
      if (wanted) refreshChanges();
    };
    // Without a list of jobs there are none to follow.
    round().catch(() => {});
    return () => {
      wanted = false;
    };
  }, [chatId, revision]);
  return null;
}
