// The table of one run: a row for each set of jobs.

const COLUMNS = {
  steps: "steps",
  inputTokens: "tokens in",
  cachedTokens: "of them cached",
  outputTokens: "tokens out",
  refusedCalls: "refused calls",
  seconds: "seconds",
};

/** `results` has the result of each job that was run, by its name. */
export function report(jobs, results) {
  const rows = {};
  for (const set of new Set(jobs.map((job) => job.set))) {
    const asked = jobs.filter((job) => job.set === set);
    const done = asked.map((job) => results.get(job.name)).filter(Boolean);
    const row = { solved: done.filter((result) => result.solved).length, of: done.length };
    row["not run"] = asked.length - done.length;
    for (const [field, title] of Object.entries(COLUMNS)) {
      if (done.some((result) => field in result)) row[title] = done.reduce((sum, result) => sum + result[field], 0);
    }
    rows[set] = row;
  }
  return rows;
}
