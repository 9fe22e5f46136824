import { t } from "i18next";
import { X } from "lucide-react";
import { create } from "zustand";
import { asFailure } from "../api";
import { explainFailure } from "../locales/backend";
import { IconButton } from "./Button";
import { Callout } from "./Callout";

const useToast = create<{ message: string | null }>(() => ({ message: null }));

/** Shows the failure of work that has no place of its own to show one. */
export function report(work: Promise<unknown>): void {
  work.catch((thrown) => useToast.setState({ message: explainFailure(asFailure(thrown)) }));
}

export function Toast() {
  const { message } = useToast();
  if (message === null) return null;
  return (
    <div className="toast">
      <Callout failed text={message}>
        <IconButton icon={X} label={t("Dismiss")} onClick={() => useToast.setState({ message: null })} />
      </Callout>
    </div>
  );
}
