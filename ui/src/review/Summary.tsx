import { t } from "i18next";
import type { ReviewFile } from "../api";
import { reviewPieces } from "../changes/reviewPieces";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";

/** What stands in for the lines that a file does not show. */
export function Summary({ file, onLoad }: { file: ReviewFile; onLoad?: (file: ReviewFile) => Promise<unknown> }) {
  const action = useAction();
  if (file.review.imageBefore || file.review.imageAfter) return <div>{reviewPieces(file.review)}</div>;
  return (
    <div className="row review-note">
      <span className="dim">{explain(file)}</span>
      {file.isDeferred && onLoad && (
        <Button disabled={action.busy} onClick={() => action.run(() => onLoad(file))}>
          {t("Show its changes")}
        </Button>
      )}
      <Failed failure={action.failure} />
    </div>
  );
}

function explain({ isDeferred, isTooLarge, review: { diff } }: ReviewFile): string {
  if (isDeferred) return t("The review is long, so this file is not loaded yet.");
  if (isTooLarge) return t("This file is too large to compare.");
  if (diff.binary) return t("This file is not text.");
  if (diff.omittedLines > 0) return t("{{count}} more lines are not shown.", { count: diff.omittedLines });
  return t("No line changed.");
}
