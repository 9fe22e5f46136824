import axe from "axe-core";

/** What axe finds serious or critical on the screen as it stands. */
export async function seriousFindings({ browser }) {
  if (!(await browser.execute(() => "axe" in globalThis))) await browser.executeScript(axe.source, []);
  const violations = await browser.executeAsync((done) => {
    globalThis.axe.run({ resultTypes: ["violations"], preload: false }).then(
      (results) => done(results.violations),
      (error) => done([{ id: String(error), impact: "critical", nodes: [{}] }]),
    );
  });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}
