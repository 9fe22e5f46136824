import { t } from "i18next";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { Spinner } from "../kit/Spinner";
import { explainFailure } from "../locales/backend";
import { BranchWarning } from "./BranchWarning";
import { CommitsChoice } from "./CommitsChoice";
import { includeAll, includesAll, uncertainPaths } from "./choices";
import { type Direction, PreviewList } from "./PreviewList";
import type { PreviewState } from "./usePreview";
import type { LoadReview } from "./useReviews";

type Props = { direction: Direction; state: PreviewState; review: LoadReview };

/** What an undo or a redo would do to the files, with the ticks that choose it. */
export function Preview({ direction, state, review }: Props) {
  const { preview, failure, choices, setChoices } = state;
  if (failure) {
    // A choice can name a change that has gone since.
    return (
      <Callout failed text={explainFailure(failure)}>
        <Button onClick={state.reset}>{t("Check again")}</Button>
      </Callout>
    );
  }
  if (!preview) return <Spinner />;
  const { files, notCovered } = preview;
  const uncertain = uncertainPaths(files);
  const overwrites = files.some((file) => file.overwrites);
  return (
    <>
      <p className="dim">{summarise(direction, files.length, overwrites)}</p>
      {files.length > 0 && <BranchWarning branch={preview.branch} />}
      {uncertain.length > 1 && (
        <Checkbox
          aria-label={t("Tick all uncertain files")}
          checked={includesAll(choices, uncertain)}
          onChange={(event) => setChoices(includeAll(choices, uncertain, event.target.checked))}
        >
          {t("Tick all uncertain files")}
          <span className="dim">{uncertain.length}</span>
        </Checkbox>
      )}
      {files.length > 0 && (
        <PreviewList direction={direction} files={files} review={review} choices={choices} onChoices={setChoices} />
      )}
      {preview.commits && (
        <CommitsChoice
          commits={preview.commits}
          chosen={choices.commits ?? false}
          onChoose={(commits) => setChoices({ ...choices, commits })}
        />
      )}
      {direction === "undo" && !choices.commits && files.some((file) => file.movedHead) && (
        <Callout
          text={t("Git's HEAD moved while a command ran. Undo puts back files only, so git will show them as changed.")}
        />
      )}
      {notCovered.length > 0 && (
        <p className="dim small wrap scrolls">
          {t("Undo has no copy of these, so what a command changed in them stays: {{paths}}", {
            paths: notCovered.join(", "),
          })}
        </p>
      )}
    </>
  );
}

function summarise(direction: Direction, files: number, overwrites: boolean): string {
  if (files === 0) return direction === "undo" ? t("No file needs to go back.") : t("No change to a file comes back.");
  if (overwrites) return t("The files that you overwrite lose your later edits. The others keep them.");
  return direction === "undo"
    ? t("The ticked files go back. Your own later edits stay, and you can redo this.")
    : t("The ticked changes come back. Your own later edits stay.");
}
