/** The transcripts of the sub-tasks that are unfolded. Each is a chat of its own, with its own events. */

import { createContext, useEffect, useState } from "react";
import { api, asFailure, type Failure, type Update } from "../api";
import { useHosts } from "../remote/store";
import { EMPTY, reduce, type View } from "./transcript";

/** True for the rows of a sub-task, which the user can read but not continue or rewind. */
export const InTask = createContext(false);

const listeners = new Set<(batch: Update[]) => void>();

export function receiveForTasks(batch: Update[]) {
  for (const listener of listeners) listener(batch);
}

export function useTask(id: string) {
  const [state, setState] = useState<{ view?: View; failure?: Failure }>({});
  const reloads = useHosts((hosts) => hosts.reloads);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the numbers of the events start anew with each reload
  useEffect(() => {
    let loaded: { seq: number; view: View } | undefined;
    const waiting: Update[] = [];
    const listener = (batch: Update[]) => {
      waiting.push(...batch.filter((envelope) => envelope.chatId === id));
      if (!loaded) return;
      const { seq, view } = loaded;
      const events = waiting.splice(0).flatMap((envelope) => (envelope.seq > seq ? [envelope.event] : []));
      if (events.length > 0) loaded.view = reduce(view, events, Date.now());
      if (events.length > 0 || batch.length === 0) setState({ view: loaded.view });
    };
    listeners.add(listener);
    api.chatOpen({ chatId: id }).then(
      ({ seq, events }) => {
        loaded = { seq, view: reduce(EMPTY, events, Date.now()) };
        listener([]);
      },
      (thrown) => setState({ failure: asFailure(thrown) }),
    );
    return () => void listeners.delete(listener);
  }, [id, reloads]);
  return state;
}
