/** The backend speaks English, since models read its words too. What it has typed is put into the user's language. */

import i18next, { t } from "i18next";
import type { ApprovalReason, Diagnosis, Failure, Hazard, Notice, PartNote, Refusal } from "../api";

type Sentence = Notice | ApprovalReason | PartNote | Hazard | Diagnosis;

function lookUp(key: string): string | undefined {
  const found: unknown = i18next.getResourceBundle(i18next.language, "translation")[key];
  return typeof found === "string" ? found : undefined;
}

/** A failure's kind and next step, above the backend's own words, which name the particulars. */
export function explainFailure({ code, message }: Failure): string {
  const headline = lookUp(`error:${code}`);
  return headline ? `${headline}\n${message}` : message;
}

/** `text` is the backend's own English. It stands where there is no type, or the language has no words for it. */
export function translate(sentence: Sentence | Sentence[] | undefined, text: string): string {
  return (sentence && inThisLanguage(sentence)) ?? text;
}

function inThisLanguage(sentence: Sentence | Sentence[]): string | undefined {
  if (Array.isArray(sentence)) {
    const parts = sentence.map(inThisLanguage);
    return parts.includes(undefined) ? undefined : parts.join(" · ");
  }
  const fields: Record<string, string | number | Sentence | Sentence[]> = { ...sentence };
  return lookUp(`sentence:${sentence.type}`)?.replace(/{{(\w+)}}/g, (_, name: string) => {
    const value = fields[name];
    return typeof value === "object" ? (inThisLanguage(value) ?? "") : String(value);
  });
}

/** A refusal is worded as an order to the model. The user gets only its cause, or nothing if they gave none. */
export function explainRefusal(failure: Failure): string {
  return failure.refusal ? causeOf(failure.refusal) : explainFailure(failure);
}

function causeOf(refusal: Refusal): string {
  switch (refusal.type) {
    case "byUser":
      return "";
    case "byUserWithWords":
      return t("You said: {{words}}", { words: refusal.words });
    case "unattended":
      return t("It needed approval, and nobody was there to give it.");
    case "byRule":
      return t("Your rule denies this: {{rule}}", { rule: refusal.rule });
    case "byHook":
      return t("A hook blocked this: {{reason}}", { reason: refusal.reason });
    case "blocked":
      return t("Blocked in every mode: {{why}}", { why: translate(refusal.hazard ?? undefined, refusal.cause) });
    case "editInPlanMode":
    case "accessInPlanMode":
    case "noSandboxInPlanMode":
      return t("Plan mode does not allow this.");
  }
}
