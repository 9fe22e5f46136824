import { useRef } from "react";
import { api } from "../api";
import { useAction } from "../kit/async";
import { dismissToast, report } from "../kit/toast";

/** The work of a dialog that undoes or merges. To cancel meanwhile stops it, and a toast then says how it ended. */
export function useWrite(chatId: string, close: () => void) {
  const action = useAction();
  const started = useRef<Promise<unknown>>(null);
  const run = (work: () => Promise<unknown>) => {
    // It may tell of an earlier stop.
    dismissToast();
    action.run(() => {
      started.current = work();
      return started.current;
    });
  };
  const cancel = () => {
    if (action.busy && started.current) {
      report(api.writeStop({ chatId }));
      report(started.current);
    }
    close();
  };
  return { ...action, run, cancel };
}
