import { t } from "i18next";
import type { HostAsks, HostPhase } from "../api";
import { hostName } from "./address";

export function describePhase(address: string, phase: HostPhase): string {
  const host = hostName(address);
  switch (phase) {
    case "connecting":
      return t("Connecting to {{host}}…", { host });
    case "installing":
      return t("Sending Belay to {{host}}…", { host });
    case "connected":
      return t("Connected to {{host}}.", { host });
    case "reconnecting":
      return t("Reconnecting to {{host}}… Its turns and jobs go on.", { host });
    case "disconnected":
      return t("Not connected to {{host}}.", { host });
  }
}

export function titleOf(address: string, about: HostAsks): string {
  const host = hostName(address);
  switch (about.type) {
    case "secret":
      return t("Sign in to {{host}}", { host });
    case "confirm":
      return t("Go on connecting to {{host}}?", { host });
    case "notice":
      return t("Connecting to {{host}}…", { host });
    case "install":
      return t("Install Belay on {{host}}?", { host });
    case "lend":
      return t("Lend your {{account}} key to {{host}}?", { account: about.account, host });
  }
}

/** Null where there is nothing to agree to. */
export function describeAgreeing({ type }: HostAsks): string | null {
  return { secret: t("Continue"), confirm: t("Yes"), notice: null, install: t("Install"), lend: t("Lend the key") }[
    type
  ];
}

export function describeRefusing({ type }: HostAsks): string {
  // Without the key the message may still be sent, with an account of the host's own.
  if (type === "lend") return t("Don't lend");
  return type === "confirm" ? t("No") : t("Cancel");
}
