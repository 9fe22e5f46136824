/** The backend speaks English, since models read its words too. These put what they can into the user's language. */

import i18next, { t } from "i18next";
import type { Failure } from "../api";

function lookUp(key: string): string | undefined {
  const found: unknown = i18next.getResourceBundle(i18next.language, "translation")[key];
  return typeof found === "string" ? found : undefined;
}

/** A failure's kind and next step, above the backend's own words, which name the particulars. */
export function explainFailure({ code, message }: Failure): string {
  const headline = lookUp(`error:${code}`);
  return headline ? `${headline}\n${message}` : message;
}

/** Translates the known phrases of a note such as `no rule · your rule asks: git commit`. */
export function translateNote(note: string): string {
  const phrase = (text: string): string => {
    const [, start = "", rest = ""] = /^(.*?: |writes )(.*)$/s.exec(text) ?? [];
    return lookUp(`note:${text}`) ?? (lookUp(`note:${start}`) ?? start) + (start ? rest : text);
  };
  return note.split(" · ").map(phrase).join(" · ");
}

/** A notice that a `notice:` key matches, blanks and all, is translated. Any other stays as it is. */
export function translateNotice(text: string): string {
  const keys = Object.keys(i18next.getResourceBundle(i18next.language, "translation"));
  for (const key of keys.filter((key) => key.startsWith("notice:"))) {
    const blanks = fill(key.slice("notice:".length), text);
    if (blanks) return t(key, { replace: blanks });
  }
  return text;
}

/** A refusal is worded as an order to the model. The user gets only its cause, or nothing if they gave none. */
export function explainRefusal(failure: Failure): string {
  if (failure.code !== "denied" && failure.code !== "blocked_command") return explainFailure(failure);
  const is = (pattern: string) => fill(pattern, failure.message);
  const said = is("The user denied this, and said: {{words}}");
  if (said) return t("You said: {{words}}", { replace: said });
  if (is("The user denied this. {{order}}")) return "";
  if (is("Denied: this needs approval, {{order}}")) return t("It needed approval, and nobody was there to give it.");
  if (is("Plan mode {{order}}")) return t("Plan mode does not allow this.");
  const rule = is("The user's rule `{{rule}}` denies this. {{order}}");
  if (rule) return t("Your rule denies this: {{rule}}", { replace: rule });
  const blocked = is("This command is blocked in every mode: {{why}}. Do not {{order}}");
  return blocked ? t("Blocked in every mode: {{why}}", { replace: blocked }) : explainFailure(failure);
}

/** What stands in `text` for each `{{blank}}` of `pattern`, if the rest is the same. */
function fill(pattern: string, text: string): Record<string, string> | undefined {
  const source = pattern.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replace(/{{(\w+)}}/g, "(?<$1>.*)");
  const found = new RegExp(`^${source}$`, "s").exec(text);
  return found ? { ...found.groups } : undefined;
}
