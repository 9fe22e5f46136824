import i18next from "i18next";
import type { Language } from "../api";
import en from "./en.json";

// A string's key is its English text, so en.json holds only the singular forms.
i18next.init({
  lng: "en",
  fallbackLng: "en",
  resources: { en: { translation: en } },
  keySeparator: false,
  nsSeparator: false,
  initAsync: false,
  // React never reads a string as HTML.
  interpolation: { escapeValue: false },
});

/** Gives the language that the choice stands for, once its texts are there. */
export async function loadLanguage(chosen: Language, system = navigator.language): Promise<string> {
  const language = chosen !== "system" ? chosen : /^zh\b/i.test(system) ? "zh-CN" : "en";
  if (language === "zh-CN" && !i18next.hasResourceBundle(language, "translation")) {
    const { default: texts } = await import("./zh-CN.json");
    i18next.addResourceBundle(language, "translation", texts);
  }
  return language;
}

export function setLanguage(language: string) {
  if (language !== i18next.language) i18next.changeLanguage(language);
  // This also picks the Chinese forms of Han characters over the Japanese ones.
  document.documentElement.lang = language;
}
