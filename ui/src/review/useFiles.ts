import { useEffect, useMemo, useState } from "react";
import { api, type ReviewFile, type ReviewScope } from "../api";
import { refreshChanges, useChanges } from "../changes/store";
import { useLoad } from "../kit/async";
import { versionKey } from "./rows";
import { inTreeOrder } from "./tree";

/** The files of a scope. They are loaded again whenever they may have changed. */
export function useFiles(scope: ReviewScope) {
  const revision = useChanges((changes) => changes.revision);
  const key = JSON.stringify(scope);
  const { value, failure } = useLoad(async () => ({ key, review: await api.reviewGet({ scope }) }), [key, revision]);
  const review = value?.key === key ? value.review : undefined;
  useEffect(() => {
    const listening = new AbortController();
    const afterTerminal = ({ target }: Event) =>
      target instanceof Element && target.closest(".xterm") && refreshChanges();
    window.addEventListener("focus", refreshChanges, { signal: listening.signal });
    window.addEventListener("focusout", afterTerminal, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  const [loaded, setLoaded] = useState(new Map<string, ReviewFile>());
  const load = async ({ path }: ReviewFile) => {
    const { files } = await api.reviewGet({ scope, only: [path] });
    setLoaded((all) => new Map([...all, ...files.map((file) => [key + versionKey(file), file] as const)]));
  };

  const files = useMemo(() => {
    const whole = (file: ReviewFile) => {
      const diff = file.isDeferred && loaded.get(key + versionKey(file))?.review.diff;
      return diff ? { ...file, isDeferred: false, review: { ...file.review, diff } } : file;
    };
    return inTreeOrder((review?.files ?? []).map(whole));
  }, [review, loaded, key]);
  return { review, files, failure, load };
}
