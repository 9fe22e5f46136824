import { t } from "i18next";
import { ExternalLink, MessageSquarePlus, Pencil } from "lucide-react";
import { memo, useState } from "react";
import { api, type ReviewFile } from "../api";
import { LineText, SIGNS } from "../code/Diff";
import { errorsAt, LineErrors, useProblems } from "../code/problems";
import { languageOf } from "../code/tokens";
import { IconButton } from "../kit/Button";
import { report } from "../kit/toast";
import { useShownHost } from "../remote/store";
import { useLineTokens } from "./colours";
import { type Line, placeOf, type Side } from "./lines";

export type OnRemark = (kind: "comment" | "correction", file: ReviewFile, line: Line) => void;

/** Without a `side`, it shows the numbers of both. */
type Props = { file: ReviewFile; line: Line; side?: Side; onRemark?: OnRemark };

export const LineCell = memo(function LineCell({ file, line, side, onRemark }: Props) {
  const tokens = useLineTokens(line, languageOf(file.path));
  const problems = useProblems(file.isOnDisk && side !== "old" ? file.path : null, file.version);
  const numbers = (side ? [side] : (["old", "new"] as const)).map((each) => <span key={each}>{line[each]}</span>);
  // Making three buttons for each line that scrolls past costs more than the line.
  const [wasVisited, setVisited] = useState(false);
  const place = placeOf(line);
  const label =
    place.side === "old"
      ? t("Comment on removed line {{number}}", { number: place.line })
      : t("Comment on line {{number}}", { number: place.line });
  return (
    <div className={`mono diff-line review-line ${line.kind}`} onPointerMove={() => setVisited(true)}>
      {onRemark ? (
        <button
          type="button"
          className="line-numbers"
          aria-label={label}
          onFocus={() => setVisited(true)}
          onClick={() => onRemark("comment", file, line)}
        >
          {numbers}
        </button>
      ) : (
        <span className="line-numbers">{numbers}</span>
      )}
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <span className="line-code">
        <LineText line={line} tokens={tokens} />
        <LineErrors errors={errorsAt(problems, line.new, line.text)} />
      </span>
      {onRemark && wasVisited && <LineTools file={file} line={line} onRemark={onRemark} />}
    </div>
  );
});

function LineTools({ file, line, onRemark }: Props & { onRemark: OnRemark }) {
  const number = line.new;
  const hasEditor = useShownHost() === null;
  return (
    <span className="line-tools">
      <IconButton
        icon={MessageSquarePlus}
        label={t("Comment on this line")}
        tabIndex={-1}
        onClick={() => onRemark("comment", file, line)}
      />
      {number !== null && file.isOnDisk && (
        <IconButton
          icon={Pencil}
          label={t("Correct line {{number}}", { number })}
          onClick={() => onRemark("correction", file, line)}
        />
      )}
      {number !== null && hasEditor && (
        <IconButton
          icon={ExternalLink}
          label={t("Open line {{number}} in the editor", { number })}
          onClick={() => report(api.fsOpen({ path: file.path, line: number }))}
        />
      )}
    </span>
  );
}
