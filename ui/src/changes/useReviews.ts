import { asFailure, type ChangedFile, type Failure, type FileReview } from "../api";
import { useLoad } from "../kit/async";
import { keyOf } from "./choices";

export type LoadReview = (path: string) => Promise<FileReview>;

/** By the key of their row. */
type Reviews = Map<string, FileReview | Failure>;

/** The diffs of the files that are unfolded, loaded anew with each list. One that fails does not hide the others. */
export function useReviews(review: LoadReview, files: ChangedFile[], isOpen: (key: string) => boolean): Reviews {
  // A path has one review, which is of the last row there that is no move.
  const lastByPath = new Map(files.filter((file) => file.movedFrom === null).map((file) => [file.path, file]));
  const open = [...lastByPath.values()].filter((file) => isOpen(keyOf(file)));
  const one = async (file: ChangedFile) => [keyOf(file), await review(file.path).catch(asFailure)] as const;
  const load = async () => new Map(await Promise.all(open.map(one)));
  return useLoad(load, [open.map(keyOf).join(), files]).value ?? new Map();
}
