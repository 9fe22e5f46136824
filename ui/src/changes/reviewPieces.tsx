import { t } from "i18next";
import type { ReactElement } from "react";
import type { FileReview } from "../api";
import { diffPieces, type Extras } from "../code/Diff";

/** A file's change as the items of a virtual list: its hunks, or both pictures if it is an image. */
export function reviewPieces({ diff, imageBefore, imageAfter }: FileReview, extras?: Extras): ReactElement[] {
  if (!imageBefore && !imageAfter) return diffPieces(diff, extras);
  const picture = (url: string | null, caption: string) =>
    url && (
      <figure>
        <figcaption className="dim small">{caption}</figcaption>
        <img src={url} alt={`${diff.path}: ${caption}`} />
      </figure>
    );
  return [
    <div key={`${diff.path}:pictures`} className="pictures">
      {picture(imageBefore, t("Before"))}
      {picture(imageAfter, t("After"))}
    </div>,
  ];
}

export function note(key: string, text: string): ReactElement {
  return (
    <p key={key} className="diff-hunk dim small wrap">
      {text}
    </p>
  );
}
