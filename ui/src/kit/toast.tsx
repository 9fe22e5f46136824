import { t } from "i18next";
import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { asFailure } from "../api";
import { explainFailure } from "../locales/backend";
import { IconButton } from "./Button";
import { Callout } from "./Callout";

export const TOAST_MS = 15_000;

const useToast = create<{ message: string | null }>(() => ({ message: null }));

/** Shows the failure of work that has no place of its own to show one. */
export function report(work: Promise<unknown>): void {
  work.catch((thrown) => useToast.setState({ message: explainFailure(asFailure(thrown)) }));
}

export function dismissToast(): void {
  useToast.setState({ message: null });
}

export function Toast() {
  const toast = useToast();
  const [isRead, setRead] = useState(false);
  const { message } = toast;
  useEffect(() => {
    if (toast.message === null) return setRead(false);
    if (isRead) return;
    const timer = setTimeout(dismissToast, TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast, isRead]);
  if (message === null) return null;
  return (
    <div className="toast" onPointerEnter={() => setRead(true)} onPointerLeave={() => setRead(false)}>
      <Callout failed text={message}>
        <IconButton icon={X} label={t("Dismiss")} onClick={dismissToast} />
      </Callout>
    </div>
  );
}
