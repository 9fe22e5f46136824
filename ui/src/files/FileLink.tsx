import "./files.css";
import { t } from "i18next";
import type { ReactNode } from "react";
import { type Place, showFile } from "./store";

const PLACE = /^(?<path>[\p{L}\p{N}_./@+-]+\.[a-z][a-z0-9]{0,9})(?:(?::|#L)(?<line>\d{1,8})(?:[-–:]L?\d+)?)?$/iu;

/** `a.b` is more often code than a file, so it takes a folder or a line to make a link. */
export function placeIn(text: string): Place | null {
  const { path, line } = (text.length <= 300 && PLACE.exec(text)?.groups) || {};
  if (!path || path.startsWith("//") || !(line || path.includes("/"))) return null;
  return { path: path.replace(/^\.\//, ""), line: line ? Number(line) : undefined };
}

export function FileLink({ place, children }: { place: Place; children: ReactNode }) {
  return (
    <button
      type="button"
      className="file-link clip"
      title={t("Show {{path}}", place)}
      onClick={() => showFile({ ...place })}
    >
      {children}
    </button>
  );
}
