import { useState } from "react";
import type { ReviewFile, ReviewScope } from "../api";
import { fileKey } from "./rows";
import type { Ticked, Ticks } from "./ticks";

export type CommitTicks = Ticks & { setAll: (files: ReviewFile[], isOn: boolean) => void };

/** The chat's changes start ticked. Other uncommitted work is the user's, so it starts unticked. */
export function useCommitTicks(scope: ReviewScope): CommitTicks {
  const [chosen, setChosen] = useState(new Map<string, Ticked>());
  const keyOf = (file: ReviewFile) => JSON.stringify(scope) + fileKey(file);
  const choose = (files: ReviewFile[], ticked: Ticked) =>
    setChosen((all) => new Map([...all, ...files.map((file) => [keyOf(file), ticked] as const)]));
  return {
    of: (file) =>
      file.isIgnored
        ? null
        : (chosen.get(keyOf(file)) ?? (scope.type === "changes" && !file.changed?.uncertain ? "all" : [])),
    set: (file, ticked) => choose([file], ticked),
    setAll: (files, isOn) => choose(files, isOn ? "all" : []),
  };
}
