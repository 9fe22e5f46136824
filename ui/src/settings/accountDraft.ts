/** What the user has typed into an account's form. Each provider has its own, so that a key never goes to another. */

import type { AccountInfo, Provider } from "../api";
import { type DraftKey, draftKey, useDraftOver } from "../kit/drafts";
import { forgetDrafts, useFormDraft } from "../kit/formDraft";
import { accountFields } from "./account";

function keyOf(name: string | undefined, part: string): DraftKey {
  return draftKey(null, `account:${JSON.stringify(name ?? null)}:${part}`);
}

export function useAccountDraft(saved: AccountInfo | undefined) {
  const [chosen, setProvider] = useDraftOver(keyOf(saved?.name, "provider"), saved?.account.provider ?? "anthropic");
  const [name, setName] = useDraftOver(keyOf(saved?.name, "name"), "");
  const provider = chosen as Provider;
  const base = saved?.account.provider === provider ? saved.account : { provider };
  const form = useFormDraft(keyOf(saved?.name, provider), accountFields(base));
  return { provider, setProvider, name, setName, base, form };
}

export function forgetForm(name: string | undefined) {
  forgetDrafts(keyOf(name, ""));
}
