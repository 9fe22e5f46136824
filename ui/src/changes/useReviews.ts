import { asFailure, type ChangedFile, type Failure, type FileReview } from "../api";
import { useLoad } from "../kit/async";

export type LoadReview = (path: string) => Promise<FileReview>;

type Reviews = Map<string, FileReview | Failure>;

/** The diffs of the files that are unfolded, loaded anew with each list. One that fails does not hide the others. */
export function useReviews(review: LoadReview, files: ChangedFile[], isOpen: (path: string) => boolean): Reviews {
  const paths = files.filter((file) => file.movedFrom === null && isOpen(file.path)).map((file) => file.path);
  const one = async (path: string) => [path, await review(path).catch(asFailure)] as const;
  const load = async () => new Map(await Promise.all(paths.map(one)));
  return useLoad(load, [JSON.stringify(paths), files]).value ?? new Map();
}
