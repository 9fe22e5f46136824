import { api, asFailure, type Failure, type FileReview, type Span } from "../api";
import { useLoad } from "../kit/async";
import { useChanges } from "./store";

type Reviews = Map<string, FileReview | Failure>;

/** The diffs of the files that are unfolded. One that fails does not hide the others. */
export function useReviews(chatId: string, span: Span, paths: string[]): Reviews {
  const revision = useChanges((changes) => changes.revision);
  const one = async (path: string) => [path, await api.review(chatId, span, path).catch(asFailure)] as const;
  const load = async () => new Map(await Promise.all(paths.map(one)));
  return useLoad(load, [JSON.stringify([chatId, span, paths]), revision]).value ?? new Map();
}
