import { useState } from "react";
import type { Hunk, ReviewFile, ReviewScope } from "../api";
import { fileKey } from "./rows";
import { followTicks, type Ticked, type Ticks } from "./ticks";

export type CommitTicks = Ticks & { setAll: (files: ReviewFile[], isOn: boolean) => void };

/** With the hunks that the file had then. */
type Choice = { ticked: Ticked; hunks: Hunk[] };

/** The agent's changes start ticked. Other uncommitted work is or may be the user's, so it starts unticked. */
export function useCommitTicks(scope: ReviewScope): CommitTicks {
  const [chosen, setChosen] = useState(new Map<string, Choice>());
  const keyOf = (file: ReviewFile) => JSON.stringify(scope) + fileKey(file);
  const choose = (files: ReviewFile[], ticked: Ticked) => {
    const choices = files.map((file) => [keyOf(file), { ticked, hunks: file.review.diff.hunks }] as const);
    setChosen((all) => new Map([...all, ...choices]));
  };
  return {
    of(file) {
      if (file.isIgnored) return null;
      const choice = chosen.get(keyOf(file));
      if (choice) return followTicks(choice.ticked, choice.hunks, file.review.diff.hunks);
      return scope.type === "changes" && !file.changed?.uncertain ? "all" : [];
    },
    set: (file, ticked) => choose([file], ticked),
    setAll: (files, isOn) => choose(files, isOn ? "all" : []),
  };
}
