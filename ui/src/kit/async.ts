import { type DependencyList, useCallback, useEffect, useState } from "react";
import { asFailure, type Failure } from "../api";

/** Loads a value, and again when `inputs` change. The last value stays meanwhile. */
export function useLoad<T>(load: () => Promise<T>, inputs: DependencyList) {
  const [state, setState] = useState<{ value?: T; failure?: Failure }>({});
  const [round, setRound] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller names what `load` depends on
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (thrown) => wanted && setState({ failure: asFailure(thrown) }),
    );
    return () => {
      wanted = false;
    };
  }, [round, ...inputs]);
  return { ...state, reload: useCallback(() => setRound((round) => round + 1), []) };
}

/** Follows work that the user starts, so that its button can wait and its failure can show beside it. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; failure?: Failure }>({ busy: false });
  const run = (work: () => Promise<unknown>) => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (thrown) => setState({ busy: false, failure: asFailure(thrown) }),
    );
  };
  return { ...state, run };
}

export function useInterval(tick: () => void, everyMs: number | null) {
  useEffect(() => {
    if (everyMs === null) return;
    const timer = setInterval(tick, everyMs);
    return () => clearInterval(timer);
  }, [tick, everyMs]);
}

/** Answers can overtake each other, so one that is older than the last one used is dropped. */
export function inOrder<T>(load: () => Promise<T>, apply: (value: T) => void): () => Promise<void> {
  let [asked, applied] = [0, 0];
  return async () => {
    const mine = ++asked;
    const value = await load();
    if (mine < applied) return;
    applied = mine;
    apply(value);
  };
}
