import { t } from "i18next";
import type { Call } from "../transcript";

/** How much of a call's JSON is searched while it arrives. The names worth showing come first. */
const SEARCHED_DRAFT = 4_000;

/** A string argument, or as much of it as has arrived. A model can send anything as arguments. */
export function argument(call: Call, name: string): string | undefined {
  if (call.state !== "arriving") {
    const value: unknown = Object(call.arguments)[name];
    return typeof value === "string" ? value : undefined;
  }
  const sofar = new RegExp(String.raw`"${name}"\s*:\s*"((?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)`, "u");
  const found = sofar.exec(call.draft.slice(0, SEARCHED_DRAFT));
  return found ? JSON.parse(`"${found[1]}"`) : undefined;
}

/** A few words on a call that waits for the user, or did not run to its end. */
export function describeState(call: Call): string | null {
  const { state, result } = call;
  if (waitsForUser(call)) return t("waiting for you");
  if (result?.error?.code === "denied") return t("denied");
  if (result?.error?.code === "blocked_command") return t("blocked");
  if (state === "cancelled") return t("cancelled");
  return state === "error" ? t("failed") : null;
}

/** A call that waits for the user, or for the calls before it, is not. */
export function isBusy(call: Call): boolean {
  return ["arriving", "validating", "executing"].includes(call.state) && !waitsForUser(call);
}

function waitsForUser({ name, state }: Call): boolean {
  return state === "waiting" || (name === "ask_followup_question" && state === "executing");
}
