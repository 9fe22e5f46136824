import assert from "node:assert/strict";
import { crlf, latin1, lines, utf16 } from "../judging.js";

const stats = (divisor) =>
  lines(
    "def total(numbers):",
    "    return sum(numbers)",
    "",
    "",
    "def mean(numbers):",
    `    return total(numbers) / ${divisor}`,
  );
const menu = (word) => latin1(lines("# Carte du café", "entrée=Soupe à l'oignon", `dessert=Crème ${word}`, "prix=12"));
const setup = (seconds) => utf16(crlf(lines("[Network]", "Retries=3", `Timeout=${seconds}`, "", "[Ui]", "Title=设置")));
const ages = (sign) =>
  crlf(
    lines(
      "export function isAdult(age) {",
      `  return age ${sign} 18;`,
      "}",
      "",
      "export function isSenior(age) {",
      "  return age >= 65;",
      "}",
    ),
  );
const sum = (first) =>
  lines(
    "#include <stdio.h>",
    "",
    "int main(void) {",
    "    int values[] = {5, 7, 9};",
    "    int sum = 0;",
    `    for (int i = ${first}; i < 3; i++) {`,
    "        sum += values[i];",
    "    }",
    '    printf("%d\\n", sum);',
    "    return 0;",
    "}",
  );

export default [
  {
    name: "python-mean",
    needs: "python3",
    request: "mean() in stats.py gives a wrong result: the mean of 2 and 4 should be 3. Fix it.",
    files: { "stats.py": stats("(len(numbers) - 1)") },
    judge: ({ python }) => python("from stats import *; assert (mean([2, 4]), mean([5]), total([1, 2])) == (3, 5, 3)"),
    solution: { "stats.py": stats("len(numbers)") },
  },
  {
    name: "utf16-setting",
    request: "The timeout in setup.ini is too short. Set it to 90.",
    files: { "setup.ini": setup(15) },
    judge: ({ holds }) => holds("setup.ini", setup(90)),
    solution: { "setup.ini": setup(90) },
  },
  {
    name: "latin1-typo",
    request: 'In menu.properties, correct the typo "caramle" to "caramel".',
    files: { "menu.properties": menu("caramle") },
    judge: ({ holds }) => holds("menu.properties", menu("caramel")),
    solution: { "menu.properties": menu("caramel") },
  },
  {
    name: "crlf-boundary",
    request: "isAdult says that an 18-year-old is not an adult. Fix that.",
    files: { "lib/ages.mjs": ages(">"), "README.md": "# Ages\n" },
    judge: ({ node, text }) => {
      const code = 'import * as a from "./lib/ages.mjs"; console.log(a.isAdult(17), a.isAdult(18), a.isSenior(65))';
      assert.equal(node(code), "false true true");
      assert.doesNotMatch(text("lib/ages.mjs"), /[^\r]\n/);
    },
    solution: { "lib/ages.mjs": ages(">=") },
  },
  {
    name: "c-loop",
    needs: "cc",
    request: "sum.c skips the first value of the array. Fix it.",
    files: { "sum.c": sum(1) },
    judge: ({ compiled }) => assert.equal(compiled("sum.c"), "21"),
    solution: { "sum.c": sum(0) },
  },
];
