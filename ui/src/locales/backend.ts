/** The backend speaks English, since models read its words too. These put what they can into the user's language. */

import i18next from "i18next";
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
