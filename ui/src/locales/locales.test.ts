import { afterEach, expect, test } from "vitest";
import generated from "../api/generated.ts?raw";
import { setLanguage } from ".";
import { explainFailure, explainRefusal, translateNote, translateNotice } from "./backend";
import en from "./en.json";
import zh from "./zh-CN.json";

const sources = import.meta.glob(["../**/*.{ts,tsx}", "!../**/*.test.*"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const used = new Set(
  Object.values(sources).flatMap((source) =>
    [...source.matchAll(/\bt\(\s*("(?:[^"\\]|\\.)*")/g)].map(([, key]) => JSON.parse(key)),
  ),
);
const translated = Object.keys(zh).filter((key) => !/^(error|note|notice):/.test(key));
const blanks = (text) => (text.match(/{{.*?}}/g) ?? []).sort();

afterEach(() => setLanguage("en"));

test("every string has a Chinese one with the same blanks, and none is left over", () => {
  expect(used.size).toBeGreaterThan(200);
  expect([...used].filter((key) => !(key in zh))).toEqual([]);
  expect([...translated, ...Object.keys(en)].filter((key) => !used.has(key.replace(/_(one|zero)$/, "")))).toEqual([]);
  expect(translated.filter((key) => String(blanks(key)) !== String(blanks(zh[key])))).toEqual([]);
});

test("every error code has a Chinese explanation", () => {
  const codes = /type ErrorCode = (.*);/.exec(generated)[1].match(/\w+/g);
  expect(codes.filter((code) => !(`error:${code}` in zh))).toEqual([]);
});

test.each([
  ["system", "zh-CN", "zh-CN"],
  ["system", "zh", "zh-CN"],
  ["system", "de-DE", "en"],
  ["en", "zh-CN", "en"],
])("%s on a %s system is %s", (chosen, system, language) => {
  expect(setLanguage(chosen, system)).toBe(language);
});

test("a failure is explained in Chinese, and keeps the backend's words", () => {
  const failure = { code: "bad_key", message: "Refused." };
  expect(explainFailure(failure)).toBe("Refused.");
  setLanguage("zh-CN");
  expect(explainFailure(failure)).toBe(`${zh["error:bad_key"]}\nRefused.`);
});

test("a note's known phrases are translated, and its names and unknown phrases stay", () => {
  const note = "no rule · writes no rule · your rule: a: b · other: {{x}}";
  expect(translateNote(note)).toBe(note);
  setLanguage("zh-CN");
  expect(translateNote(note)).toBe("没有规则 · 写入 no rule · 你的规则：a: b · other: {{x}}");
});

test("a known notice is translated with its blanks, and an unknown one stays", () => {
  const notice = 'You took back changes to "a (1).py", "{{b}}".';
  expect(translateNotice(notice)).toBe(notice);
  setLanguage("zh-CN");
  expect(translateNotice(notice)).toBe('你撤销了对 "a (1).py", "{{b}}" 的更改。');
  expect(translateNotice("Something new.")).toBe("Something new.");
});

test.each([
  ["The user denied this. Do not repeat it; ask what they want instead.", ""],
  ["The user denied this, and said: use\nyarn", "You said: use\nyarn"],
  ["The user's rule `git push` denies this. Do without it.", "Your rule denies this: git push"],
  ["Plan mode changes no files. Finish the plan.", "Plan mode does not allow this."],
  ["Something new.", "Something new."],
])("the refusal %j shows as %j", (message, shown) => {
  expect(explainRefusal({ code: "denied", message })).toBe(shown);
});
