import { lines } from "../judging.js";

/** The test must pass as it is. `source` gives the code with the `wrong` or the `right` piece in it. */
function failing({ command, test, source, wrong, right, ...job }) {
  const judge = ({ run, untouched }) => {
    untouched(...Object.keys(test));
    run(...command.split(" "));
  };
  return { ...job, needs: command.split(" ")[0], files: { ...test, ...source(wrong) }, judge, solution: source(right) };
}

export default [
  failing({
    name: "python-even",
    request: "Run `python3 test_parity.py`, and fix the code so that it passes. Do not change the test.",
    command: "python3 test_parity.py",
    test: {
      "test_parity.py": lines("from parity import is_even", "", "assert is_even(4)", "assert not is_even(7)"),
    },
    source: (rest) => ({ "parity.py": lines("def is_even(n):", `    return n % 2 == ${rest}`) }),
    wrong: "1",
    right: "0",
  }),
  failing({
    name: "js-largest",
    request: "`node check.mjs` fails. Find the bug in largest.mjs and fix it.",
    command: "node check.mjs",
    test: {
      "check.mjs": lines(
        'import assert from "node:assert";',
        'import { largest } from "./largest.mjs";',
        "",
        "assert.equal(largest([3, 9, 4]), 9);",
        "assert.equal(largest([8, 2]), 8);",
      ),
    },
    source: (pick) => ({
      "largest.mjs": lines("export function largest(numbers) {", `  return Math.${pick}(...numbers);`, "}"),
    }),
    wrong: "min",
    right: "max",
  }),
  failing({
    name: "python-import",
    request: "Run `python3 test_circle.py`. It fails; fix circle.py so that it passes.",
    command: "python3 test_circle.py",
    test: { "test_circle.py": lines("from circle import area", "", "assert round(area(2), 3) == 12.566") },
    source: (top) => ({ "circle.py": top + lines("def area(radius):", "    return math.pi * radius**2") }),
    wrong: "",
    right: "import math\n",
  }),
  failing({
    name: "shell-typo",
    request: "`bash test.sh` fails. Run it, and fix lib.sh.",
    command: "bash test.sh",
    test: {
      "test.sh": lines(
        ". ./lib.sh",
        'got=$(label "box")',
        '[ "$got" = "[box]" ] || { echo "expected [box], got $got"; exit 1; }',
      ),
    },
    source: (variable) => ({ "lib.sh": lines("label() {", '  local name="$1"', `  echo "[$${variable}]"`, "}") }),
    wrong: "nmae",
    right: "name",
  }),
  failing({
    name: "js-discount",
    request: "Run `node price.test.mjs` and make it pass, by changing price.mjs.",
    command: "node price.test.mjs",
    test: {
      "price.test.mjs": lines(
        'import assert from "node:assert";',
        'import { discounted } from "./price.mjs";',
        "",
        "assert.equal(discounted(200, 10), 180);",
        "assert.equal(discounted(50, 50), 25);",
      ),
    },
    source: (sign) => ({
      "price.mjs": lines(
        "export function discounted(price, percent) {",
        `  return price ${sign} (price * percent) / 100;`,
        "}",
      ),
    }),
    wrong: "+",
    right: "-",
  }),
];
