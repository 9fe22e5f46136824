/** Loaded on first use. The CSP allows no WebAssembly, hence the JavaScript engine. */

import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import type { Token } from "./tokens";

/** The first name is shiki's; the others are file extensions and names that models give code blocks. */
const GRAMMARS: [string, LanguageInput][] = [
  ["c h", () => import("shiki/langs/c.mjs")],
  ["cpp c++ cc cxx hpp", () => import("shiki/langs/cpp.mjs")],
  ["csharp cs c#", () => import("shiki/langs/csharp.mjs")],
  ["css", () => import("shiki/langs/css.mjs")],
  ["diff patch", () => import("shiki/langs/diff.mjs")],
  ["docker dockerfile", () => import("shiki/langs/docker.mjs")],
  ["go", () => import("shiki/langs/go.mjs")],
  ["html htm vue svelte", () => import("shiki/langs/html.mjs")],
  ["java", () => import("shiki/langs/java.mjs")],
  ["jsonc json ipynb", () => import("shiki/langs/jsonc.mjs")],
  ["kotlin kt kts", () => import("shiki/langs/kotlin.mjs")],
  ["lua", () => import("shiki/langs/lua.mjs")],
  ["make makefile", () => import("shiki/langs/make.mjs")],
  ["markdown md", () => import("shiki/langs/markdown.mjs")],
  ["php", () => import("shiki/langs/php.mjs")],
  ["powershell ps1", () => import("shiki/langs/powershell.mjs")],
  ["python py pyi", () => import("shiki/langs/python.mjs")],
  ["ruby rb", () => import("shiki/langs/ruby.mjs")],
  ["rust rs", () => import("shiki/langs/rust.mjs")],
  ["shellscript sh bash zsh shell", () => import("shiki/langs/shellscript.mjs")],
  ["sql", () => import("shiki/langs/sql.mjs")],
  ["swift", () => import("shiki/langs/swift.mjs")],
  ["toml", () => import("shiki/langs/toml.mjs")],
  ["tsx jsx js mjs cjs javascript", () => import("shiki/langs/tsx.mjs")],
  ["typescript ts mts cts", () => import("shiki/langs/typescript.mjs")],
  ["xml svg", () => import("shiki/langs/xml.mjs")],
  ["yaml yml", () => import("shiki/langs/yaml.mjs")],
];

const MAX_LINE_LENGTH = 500;

const shiki = createHighlighterCoreSync({
  themes: [createCssVariablesTheme()],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** The tokens of each line; none for an unknown language. */
export async function highlight(code: string, language: string): Promise<Token[][]> {
  const [names, grammar] = GRAMMARS.find(([names]) => names.split(" ").includes(language.toLowerCase())) ?? [];
  const lang = names?.split(" ")[0];
  if (!lang || !grammar) return [];
  if (!shiki.getLoadedLanguages().includes(lang)) await shiki.loadLanguage(grammar);
  return shiki.codeToTokensBase(code, { lang, theme: "css-variables", tokenizeMaxLineLength: MAX_LINE_LENGTH });
}
