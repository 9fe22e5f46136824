import { useEffect, useState } from "react";
import type { HostQuestion } from "../api";
import { useTyping } from "../kit/focus";
import { isComposing, takesAllKeys } from "../kit/keys";
import { QuestionDialog } from "./QuestionDialog";
import { useHosts } from "./store";

/**
 * One question at a time, and the one that is open stays until it is settled. It opens over any other dialog, since
 * that may wait for this very connection.
 */
export function HostQuestions() {
  const hosts = useHosts((store) => store.hosts);
  const isWriting = useWriting();
  const [open, setOpen] = useState<string | null>(null);
  const asked = hosts.flatMap(({ host, question }) => (question ? [{ host, question }] : []));
  const shown = asked.find((each) => keyOf(each) === open);
  // A connection can ask at any time, and a message's next words must not be sent as a password.
  if (!shown && asked[0] && !isWriting) setOpen(keyOf(asked[0]));
  return shown && <QuestionDialog key={open} {...shown} />;
}

function keyOf({ host, question }: { host: string; question: HostQuestion }): string {
  return `${host}#${question.id}`;
}

/** As `useTyping`, but Enter or a click ends it at once: a question that comes then is the result of that. */
function useWriting(): boolean {
  const isTyping = useTyping();
  const [hasEnded, setEnded] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const onKeyDown = (event: KeyboardEvent) =>
      setEnded(event.key === "Enter" && !isComposing(event) && !takesAllKeys(event));
    window.addEventListener("keydown", onKeyDown, options);
    window.addEventListener("input", () => setEnded(false), options);
    window.addEventListener("click", () => setEnded(true), options);
    return () => listening.abort();
  }, []);
  return isTyping && !hasEnded;
}
