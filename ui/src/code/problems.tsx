/** A language server's errors, under the lines that have them. */

import { CircleX } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { api, type FileProblems, type Problem } from "../api";
import "./problems.css";

/** Another file's change can cause or cure an error, so a file on show is asked about again. */
const FRESH_MS = 5_000;
const NONE: Problem[] = [];

const useFound = create<Record<string, FileProblems | undefined>>(() => ({}));
const watched = new Map<string, { version: string; viewers: number; stop: () => void }>();

/** Asks for as long as somebody shows the file. Each line of a diff calls this, and they share one request. */
export function useProblems(path: string | null, version: string): Problem[] {
  useEffect(() => (path === null ? undefined : watch(path, version)), [path, version]);
  return useFound((all) => {
    const found = path === null ? undefined : all[path];
    return found?.state === "checked" ? found.errors : NONE;
  });
}

/** An error shows only on the very line that the server saw, so a view of an older text is never marked wrongly. */
export function errorsAt(problems: Problem[], line: number | null, text: string): Problem[] {
  return problems.filter((problem) => problem.line === line && problem.text.trim() === text.trim());
}

export function LineErrors({ errors }: { errors: Problem[] }) {
  return errors.map(({ message }) => (
    <span key={message} className="line-error" role="note">
      <CircleX aria-hidden />
      {message}
    </span>
  ));
}

function watch(path: string, version: string): () => void {
  const known = watched.get(path);
  const entry = known?.version === version ? known : { version, viewers: 0, stop: keepAsking(path) };
  watched.set(path, entry);
  entry.viewers += 1;
  return () => {
    entry.viewers -= 1;
    // Scrolling replaces all lines at once.
    setTimeout(() => {
      if (entry.viewers > 0) return;
      entry.stop();
      if (watched.get(path) !== entry) return;
      watched.delete(path);
      useFound.setState({ [path]: undefined });
    });
  };
}

function keepAsking(path: string): () => void {
  let isWanted = true;
  const ask = async () => {
    if (!isWanted) return;
    // The file's own view says why it can't be read.
    const found = await api.fsProblems({ path }).catch(() => undefined);
    if (!isWanted) return;
    if (JSON.stringify(found) !== JSON.stringify(useFound.getState()[path])) useFound.setState({ [path]: found });
    if (found && found.state !== "noServer") setTimeout(ask, FRESH_MS);
  };
  void ask();
  return () => {
    isWanted = false;
  };
}
