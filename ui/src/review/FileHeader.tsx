import { t } from "i18next";
import { ChevronDown, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { ReviewFile } from "../api";
import { warningOf } from "../changes/reasons";
import { Counts, encodingOf, Tags } from "../code/Diff";
import { useProblems } from "../code/problems";
import { Literal } from "../kit/Visible";
import { FileTick } from "./Tick";
import type { Ticks } from "./ticks";

const LINK_MODE = 0o120000;
const PERMISSION_BITS = 0o7777;

type Props = { file: ReviewFile; ticks?: Ticks; isFolded: boolean; onFold: () => void; children?: ReactNode };

export function FileHeader({ file, ticks, isFolded, onFold, children }: Props) {
  const name = file.renamedFrom === null ? file.path : `${file.renamedFrom} → ${file.path}`;
  const warning = file.changed && warningOf(file.changed);
  const errors = useProblems(file.isOnDisk ? file.path : null, file.version);
  return (
    <div className="row review-file">
      <FileTick file={file} ticks={ticks} />
      <button type="button" className="row grow" aria-expanded={!isFolded} onClick={onFold}>
        {isFolded ? <ChevronRight /> : <ChevronDown />}
        <span className="row grow file-label">
          <Literal className="wrap" text={name} />
          <Tags tags={tagsOf(file)} />
          {warning && <span className="warning">{warning}</span>}
          {errors.length > 0 && (
            <span className="error-lines">
              {t("Errors, by line: {{lines}}", { lines: [...new Set(errors.map(({ line }) => line))].join(", ") })}
            </span>
          )}
        </span>
        <Counts diffs={[file.review.diff]} />
      </button>
      {children}
    </div>
  );
}

function tagsOf({ renamedFrom, modes, changed, isIgnored, review }: ReviewFile) {
  const { diff } = review;
  const kind = { created: t("new"), deleted: t("deleted"), modified: null }[diff.kind];
  const commands = changed?.commands.join("; ");
  const by = changed?.edited ? t("partly by {{commands}}", { commands }) : t("by {{commands}}", { commands });
  const describeMode = (mode: number) => (mode === LINK_MODE ? t("link") : (mode & PERMISSION_BITS).toString(8));
  return [
    renamedFrom === null ? kind : t("renamed"),
    modes?.map(describeMode).join(" → "),
    encodingOf(diff),
    diff.crlf && "CRLF",
    (review.imageBefore ?? review.imageAfter) !== null && t("image"),
    isIgnored && t("not in git"),
    commands && by,
  ];
}
