/** An account, as the text of a form's fields and back. */

import { t } from "i18next";
import type { Account, KeySource, Provider } from "../api";

/** An empty field leaves its setting out, so that it is never sent. */
export function readAccount(form: FormData, provider: Provider): Account {
  const text = (name: keyof Account) => String(form.get(name) ?? "").trim() || undefined;
  const number = (name: keyof Account) => (text(name) === undefined ? undefined : Number(text(name)));
  return {
    provider,
    baseUrl: text("baseUrl"),
    headers: readHeaders(text("headers")),
    extraBody: readExtraBody(text("extraBody")),
    reasoningEffort: text("reasoningEffort"),
    temperature: number("temperature"),
    maxOutputTokens: number("maxOutputTokens"),
    contextWindow: number("contextWindow"),
    idleTimeoutSeconds: number("idleTimeoutSeconds"),
    toolsInPrompt: form.has("toolsInPrompt"),
    region: text("region"),
    project: text("project"),
    profile: text("profile"),
    credentialsFile: text("credentialsFile"),
    apiVersion: text("apiVersion"),
  };
}

export function headersText(headers: Account["headers"]): string {
  return Object.entries(headers ?? {})
    .map(([name, value]) => `${name}: ${value}`)
    .join("\n");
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
