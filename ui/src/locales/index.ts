import i18next from "i18next";
import type { Language } from "../api";
import en from "./en.json";
import zh from "./zh-CN.json";

// A string's key is its English text, so en.json holds only the singular forms.
i18next.init({
  lng: "en",
  fallbackLng: "en",
  resources: { en: { translation: en }, "zh-CN": { translation: zh } },
  keySeparator: false,
  nsSeparator: false,
  initAsync: false,
  // React never reads a string as HTML.
  interpolation: { escapeValue: false },
});

/** Gives the language that is now in use. */
export function setLanguage(chosen: Language, system = navigator.language): string {
  const language = chosen !== "system" ? chosen : /^zh\b/i.test(system) ? "zh-CN" : "en";
  if (language !== i18next.language) i18next.changeLanguage(language);
  // This also picks the Chinese forms of Han characters over the Japanese ones.
  document.documentElement.lang = language;
  return language;
}
