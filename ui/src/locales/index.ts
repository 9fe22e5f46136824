import i18next from "i18next";
import en from "./en.json";

// A string's key is its English text, so en.json holds only the singular forms.
i18next.init({
  lng: "en",
  resources: { en: { translation: en } },
  keySeparator: false,
  nsSeparator: false,
  initAsync: false,
  // React never reads a string as HTML.
  interpolation: { escapeValue: false },
});
