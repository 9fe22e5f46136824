/** One call on a large file, at the usual size and at ten times that. */

import { expect, test } from "vitest";
import { median, repeat, report } from "./support/figures";
import { call } from "./support/model";
import { makeProject } from "./support/project";
import { upTo } from "./support/turns";

/** With no table of its objects, which a reader has to do without. */
function pdf(pages: number) {
  const text = "BT /F 12 Tf 50 700 Td (Hello) Tj ET";
  const kids = upTo(pages).map((page) => `${page + 5} 0 R`);
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages}/Kids[${kids.join(" ")}]/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    `<</Length ${text.length}>>\nstream\n${text}\nendstream`,
    ...kids.map(() => "<</Type/Page/Parent 2 0 R/Contents 4 0 R>>"),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF`;
}

async function readPages(pages: number) {
  const project = await makeProject(0);
  project.write("a.pdf", pdf(pages));
  const turns = await repeat(5, () => project.turn([call("read_file", { path: "a.pdf", offset: pages * 2 - 1 })]));
  for (const turn of turns) expect(turn.lastRequest).toContain(`[page ${pages}]`);
  return median(turns.map((turn) => turn.stepsMs[0]));
}

/** The file has 30 lines for each edit. */
async function makeEdits(count: number) {
  const project = await makeProject(0);
  const lines = upTo(count * 30).map((line) => `let value_${line} = compute(${line});\n`);
  const edits = upTo(count).map((at) => ({ old_text: `value_${at * 30}`, new_text: `renamed_${at}` }));
  const turns = await repeat(5, () => {
    project.write("a.rs", lines.join(""));
    return project.turn([
      call("read_file", { path: "a.rs", limit: 1 }),
      call("replace_in_file", { path: "a.rs", edits }),
    ]);
  });
  for (const turn of turns) expect(turn.lastRequest).toContain(`+${count} -${count} lines`);
  return median(turns.map((turn) => turn.stepsMs[1]));
}

test("growth in pages", async () => {
  const usual = await readPages(500);
  report("reading a PDF of 5,000 pages", await readPages(5_000), "ms", ["500", usual]);
});

test("growth in edits", async () => {
  const usual = await makeEdits(100);
  report("1,000 edits in 30,000 lines", await makeEdits(1_000), "ms", ["100 in 3,000", usual]);
});
