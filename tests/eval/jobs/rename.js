import assert from "node:assert/strict";
import { crlf, lines } from "../judging.js";

/** `files` gives the project with a name in it, and `works` checks it under the new one. */
function renaming({ from, to, files, works, ...job }) {
  const judge = (outcome) => {
    outcome.lacks(from);
    for (const path of Object.keys(files(to))) assert.ok(outcome.text(path).includes(to), `${path} lacks ${to}`);
    works(outcome);
  };
  return { ...job, files: files(from), judge, solution: files(to) };
}

export default [
  renaming({
    name: "python-function",
    needs: "python3",
    request: "Rename the function calc_tax to sales_tax in tax.py and in main.py.",
    from: "calc_tax",
    to: "sales_tax",
    files: (name) => ({
      "tax.py": lines(`def ${name}(price):`, "    return price // 5"),
      "main.py": lines(`from tax import ${name}`, "", `print(${name}(100))`),
    }),
    works: ({ run }) => assert.equal(run("python3", "main.py"), "20"),
  }),
  renaming({
    name: "js-constant",
    request: "Rename MAX_LEN to NAME_LIMIT everywhere.",
    from: "MAX_LEN",
    to: "NAME_LIMIT",
    files: (name) => ({
      "src/limits.mjs": lines(`export const ${name} = 4;`),
      "src/cut.mjs": lines(`import { ${name} } from "./limits.mjs";`, "", `console.log("climbing".slice(0, ${name}));`),
    }),
    works: ({ run }) => assert.equal(run("node", "src/cut.mjs"), "clim"),
  }),
  renaming({
    name: "js-function",
    request: "Rename the function fmtPrice to formatPrice in the whole project.",
    from: "fmtPrice",
    to: "formatPrice",
    files: (name) => ({
      "money.mjs": lines(`export function ${name}(cents) {`, '  return (cents / 100).toFixed(2) + " EUR";', "}"),
      "cart.mjs": lines(`import { ${name} } from "./money.mjs";`, "", `console.log(${name}(250));`),
    }),
    works: ({ run }) => assert.equal(run("node", "cart.mjs"), "2.50 EUR"),
  }),
  renaming({
    name: "c-header",
    needs: "cc",
    request: "Rename dbl_int to twice in calc.h, calc.c and main.c.",
    from: "dbl_int",
    to: "twice",
    files: (name) => ({
      "calc.h": lines(`int ${name}(int n);`),
      "calc.c": lines('#include "calc.h"', "", `int ${name}(int n) {`, "    return n * 2;", "}"),
      "main.c": lines(
        "#include <stdio.h>",
        '#include "calc.h"',
        "",
        "int main(void) {",
        `    printf("%d\\n", ${name}(21));`,
        "}",
      ),
    }),
    works: ({ compiled }) => assert.equal(compiled("calc.c", "main.c"), "42"),
  }),
  renaming({
    name: "crlf-css-class",
    request: "Rename the CSS class btn-red to btn-danger in style.css and index.html.",
    from: "btn-red",
    to: "btn-danger",
    files: (name) => ({
      "style.css": crlf(lines(`.${name} {`, "  color: crimson;", "}")),
      "index.html": crlf(lines("<h1>Account</h1>", `<button class="${name}">Löschen</button>`)),
    }),
    works: ({ holds }) => {
      holds("style.css", ".btn-danger {\r\n  color: crimson;\r\n}\r\n");
      holds("index.html", '<h1>Account</h1>\r\n<button class="btn-danger">Löschen</button>\r\n');
    },
  }),
];
