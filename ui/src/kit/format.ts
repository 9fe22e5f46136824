import i18next, { t } from "i18next";

/** Made on first use, since the first formatter has the web view read its tables of locales. */
let compact: Intl.NumberFormat | undefined;

export function amount(count: number): string {
  compact ??= new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  return compact.format(count);
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return t("{{seconds}} s", { seconds: seconds < 10 ? Math.ceil(ms / 100) / 10 : seconds });
  return t("{{minutes}} min {{seconds}} s", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

export function withTilde(path: string, home: string | null | undefined): string {
  return home && (path === home || path.startsWith(`${home}/`)) ? `~${path.slice(home.length)}` : path;
}

/** Joins the parts that are there. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function megabytes(bytes: number): string {
  return t("{{size, number}} MB", { size: Math.ceil(bytes / 100_000) / 10 });
}

export function fileSize(bytes: number): string {
  if (bytes < 1_000) return t("{{size, number}} B", { size: bytes });
  if (bytes < 1_000_000) return t("{{size, number}} kB", { size: Math.ceil(bytes / 100) / 10 });
  return megabytes(bytes);
}

/** A moment, from milliseconds since the Unix epoch. Versions of a file can be seconds apart. */
export function moment(at: number): string {
  return new Date(at).toLocaleString(i18next.language, { dateStyle: "medium", timeStyle: "medium" });
}
