import { useState } from "react";
import { api } from "../api";
import { refreshApp } from "../app/store";
import { refreshChanges, useChanges } from "../changes/store";
import { useAction, useInterval, useLoad } from "../kit/async";
import { useDock } from "../terminal/store";

/** The user may run git there at any time. */
const BESIDE_TERMINAL_MS = 2_000;

export type Git = ReturnType<typeof useGit>;

/** Git's status, and the one piece of git's work that runs at a time. */
export function useGit() {
  const revision = useChanges((changes) => changes.revision);
  const { value: status, failure, reload } = useLoad(api.gitStatus, [revision]);
  const hasTerminal = useDock((dock) => dock.isOpen);
  useInterval(reload, hasTerminal ? BESIDE_TERMINAL_MS : null);
  const action = useAction();
  const [said, setSaid] = useState<string | null>(null);
  const [isDismissed, setDismissed] = useState(false);
  return {
    /** Null without git, and undefined until that is known. */
    status,
    isBusy: action.busy,
    said: isDismissed ? null : said,
    failure: (isDismissed ? undefined : action.failure) ?? failure,
    dismiss: () => setDismissed(true),
    /** `work` gives what to tell the user. Even work that failed may have changed something. */
    run(work: () => Promise<string | null>) {
      setSaid(null);
      setDismissed(false);
      action.run(async () => {
        setSaid(await work().finally(refreshChanges));
        await refreshApp();
      });
    },
  };
}
