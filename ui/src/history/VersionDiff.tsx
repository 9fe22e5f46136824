import { t } from "i18next";
import { type ReactElement, useState } from "react";
import { VList } from "virtua";
import { api, type FileReview, type FileVersion } from "../api";
import { note, reviewPieces } from "../changes/reviewPieces";
import { Counts } from "../code/Diff";
import { useLoad } from "../kit/async";
import { Failed } from "../kit/Callout";
import { Choice } from "../kit/Menu";

/** What a version is compared with. */
type Base = "older" | "present";

type Props = { version: FileVersion; older: FileVersion | undefined; startsAt: Base };

export function VersionDiff({ version, older, startsAt }: Props) {
  const [wanted, setWanted] = useState(startsAt);
  const base = older ? wanted : "present";
  const from = base === "older" ? older?.version : undefined;
  const key = `${version.version}:${from}`;
  const load = async () => ({
    key,
    review: await api.historyReview({ path: version.path, version: version.version, base: from }),
  });
  const { value, failure } = useLoad(load, [key, version]);
  const review = value?.key === key ? value.review : undefined;
  const labels = { older: t("What it changed"), present: t("What restoring it changes") };
  return (
    <div className="card version-diff">
      <div className="row card-head">
        <Choice<Base>
          name={t("Show")}
          value={base}
          values={older ? ["older", "present"] : ["present"]}
          describe={(each) => ({ label: labels[each] })}
          onChange={setWanted}
        />
        <span className="grow clip dim small">{!older && t("The oldest version that Belay holds")}</span>
        {review && <Counts diffs={[review.diff]} />}
      </div>
      <Failed failure={failure} />
      {review && (
        <VList key={key} className="grow" tabIndex={0} role="region" aria-label={labels[base]}>
          {pieces(review, version, base)}
        </VList>
      )}
    </div>
  );
}

function pieces(review: FileReview, version: FileVersion, base: Base): ReactElement[] {
  if (base === "present" && version.current) return [note("same", t("The file is like this now."))];
  const shown = reviewPieces(review);
  return shown.length > 0 ? shown : [note("same", t("No line differs."))];
}
