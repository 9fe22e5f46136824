import { useState } from "react";
import type { Choices, UndoPreview } from "../api";
import { useLoad } from "../kit/async";
import { isTicked, NO_CHOICES } from "./choices";
import { useChanges } from "./store";

export type PreviewState = ReturnType<typeof usePreview>;

/** The user's choices, and what they would do. One tick can hold or free other files, so each asks anew. */
export function usePreview(ask: (choices: Choices) => Promise<UndoPreview>, only: string[] = []) {
  const initial = { ...NO_CHOICES, only };
  const [choices, setChoices] = useState<Choices>(initial);
  const revision = useChanges((changes) => changes.revision);
  const { value, failure } = useLoad(async () => ({ choices, preview: await ask(choices) }), [choices, revision]);
  return {
    preview: value?.preview,
    failure,
    choices,
    setChoices,
    reset: () => setChoices(initial),
    /** What is shown answers the choices as they are now. */
    isFresh: value?.choices === choices,
    count: value?.preview.files.filter(isTicked).length ?? 0,
  };
}
