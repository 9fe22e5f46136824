/** A draft of a whole form. It holds only the fields that the user has changed, so the others follow what is saved. */

import type { ChangeEvent } from "react";
import { create } from "zustand";
import { type DraftKey, readDraft, setDraft, useDraft, useDrafts } from "./drafts";

/** The field of this name is a secret. It is kept in memory alone, so it never reaches a file. */
const SECRET = "key";

const useSecrets = create<Partial<Record<DraftKey, string>>>(() => ({}));

export type FormDraft<Name extends string> = ReturnType<typeof useFormDraft<Name>>;

export function useFormDraft<Name extends string>(key: DraftKey, saved: Record<Name, string>) {
  const [stored] = useDraft(key);
  const secret = useSecrets((secrets) => secrets[key]) ?? "";
  const changed: Partial<Record<Name, string>> = JSON.parse(stored || "{}");
  const values = { ...saved, ...changed, [SECRET]: secret } as Record<Name | typeof SECRET, string>;
  const set = (name: Name | typeof SECRET, value: string) => {
    if (name === SECRET) return useSecrets.setState({ [key]: value });
    const next = { ...JSON.parse(readDraft(key) || "{}"), [name]: value === saved[name] ? undefined : value };
    setDraft(key, JSON.stringify(next).replace(/^{}$/, ""));
  };
  return {
    values,
    changed,
    isChanged: stored !== "" || secret !== "",
    set,
    field: (name: Name | typeof SECRET) => ({
      value: values[name],
      onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
        set(name, event.target.value),
    }),
  };
}

/** All whose keys start so. */
export function forgetDrafts(start: DraftKey) {
  const keysIn = (drafts: object) => Object.keys(drafts).filter((key): key is DraftKey => key.startsWith(start));
  for (const key of keysIn(useDrafts.getState())) setDraft(key, "");
  for (const key of keysIn(useSecrets.getState())) useSecrets.setState({ [key]: "" });
}
