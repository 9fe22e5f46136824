// Every job, under a name such as `fix/c-loop`.
import add from "./jobs/add.js";
import answer from "./jobs/answer.js";
import create from "./jobs/create.js";
import fix from "./jobs/fix.js";
import rename from "./jobs/rename.js";
import test from "./jobs/test.js";

const KINDS = { create, fix, add, rename, answer, test };

/** Every third is kept aside: tune Belay on the others, and run these only to report. */
export const JOBS = Object.entries(KINDS)
  .flatMap(([kind, jobs]) => jobs.map((job) => ({ ...job, name: `${kind}/${job.name}` })))
  .map((job, at) => ({ ...job, set: at % 3 === 2 ? "aside" : "tuning" }));
