/** An account, as the text of a form's fields and back. */

import { t } from "i18next";
import type { Account, KeySource } from "../api";

const TEXTS = ["baseUrl", "reasoningEffort", "region", "project", "profile", "credentialsFile", "apiVersion"] as const;
const NUMBERS = ["temperature", "maxOutputTokens", "contextWindow", "idleTimeoutSeconds"] as const;

export type AccountField = (typeof TEXTS | typeof NUMBERS)[number] | "headers" | "extraBody" | "toolsInPrompt";

export function accountFields(account: Account): Record<AccountField, string> {
  const plain = [...TEXTS, ...NUMBERS].map((name) => [name, String(account[name] ?? "")]);
  const headers = Object.entries(account.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return {
    ...Object.fromEntries(plain),
    headers: headers.join("\n"),
    extraBody: account.extraBody ? JSON.stringify(account.extraBody, null, 2) : "",
    toolsInPrompt: account.toolsInPrompt ? "on" : "",
  };
}

/** `base`, with the `changed` fields. An empty one leaves its setting out, so that it is never sent. */
export function readAccount(base: Account, changed: Partial<Record<AccountField, string>>): Account {
  const account = { ...base };
  const text = (name: AccountField) => changed[name]?.trim() || undefined;
  for (const name of TEXTS) if (name in changed) account[name] = text(name);
  for (const name of NUMBERS) if (name in changed) account[name] = text(name) ? Number(text(name)) : undefined;
  if ("headers" in changed) account.headers = readHeaders(text("headers"));
  if ("extraBody" in changed) account.extraBody = readExtraBody(text("extraBody"));
  if ("toolsInPrompt" in changed) account.toolsInPrompt = changed.toolsInPrompt !== "";
  return account;
}

function readHeaders(text = ""): Account["headers"] {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const pairs = lines.map((line, at) => {
    const colon = line.indexOf(":");
    if (colon < 1) throw new Error(t("Header {{number}} has no name. Write it as Name: value.", { number: at + 1 }));
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
  return Object.fromEntries(pairs);
}

function readExtraBody(text: string | undefined): Account["extraBody"] {
  if (text === undefined) return undefined;
  try {
    if (text.startsWith("{")) return JSON.parse(text);
  } catch (cause) {
    throw new Error(
      t("The extra body is not valid JSON ({{cause}}). Correct it, or empty it.", { cause: String(cause) }),
    );
  }
  throw new Error(t("The extra body is not a JSON object. Put it in braces, or empty it."));
}

export function describeKey(source: KeySource): string {
  return {
    keyring: t("key in the keyring"),
    environment: t("key from the environment"),
    session: t("key kept until Belay quits"),
    none: t("no key"),
  }[source];
}
