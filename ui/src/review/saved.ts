/** What the user has written or marked in a review. It is kept as drafts of the workspace, since rows unmount. */

import { useMemo } from "react";
import { shownFolder, useApp } from "../app/store";
import { type DraftKey, draftKey, readDraft, setDraft, useDraft } from "../kit/drafts";

const MAX_MARKS = 5_000;

export function reviewKey(field: string): DraftKey {
  return draftKey(shownFolder(useApp.getState()), `review:${field}`);
}

export function useList<Item>(field: string): Item[] {
  const [json] = useDraft(reviewKey(field));
  return useMemo(() => JSON.parse(json || "[]"), [json]);
}

export function changeList<Item>(key: DraftKey, change: (items: Item[]) => Item[]) {
  const items = change(JSON.parse(readDraft(key) || "[]"));
  setDraft(key, items.length === 0 ? "" : JSON.stringify(items));
}

/** A set of names, of which the oldest give way. */
export function useMarks(field: string): [marks: Set<string>, mark: (name: string, isOn: boolean) => void] {
  const names = useList<string>(field);
  const mark = (name: string, isOn: boolean) =>
    changeList<string>(reviewKey(field), (all) => {
      const others = all.filter((other) => other !== name);
      return isOn ? [...others, name].slice(-MAX_MARKS) : others;
    });
  return [useMemo(() => new Set(names), [names]), mark];
}
