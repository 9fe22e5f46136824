import { t } from "i18next";
import type { Hunk, ReviewFile } from "../api";
import { hunkIds, type Ticks, tickedIds, withHunk } from "./ticks";

type Props = { label: string; isOn: boolean; isPartly?: boolean; onChange: (isOn: boolean) => void };

export function Tick({ label, isOn, isPartly = false, onChange }: Props) {
  return (
    <input
      type="checkbox"
      aria-label={label}
      title={label}
      checked={isOn}
      ref={(box) => {
        if (box) box.indeterminate = isPartly && !isOn;
      }}
      onChange={(event) => onChange(event.target.checked)}
    />
  );
}

export function FileTick({ file, ticks }: { file: ReviewFile; ticks?: Ticks }) {
  const ticked = ticks?.of(file);
  if (!ticks || !ticked) return null;
  return (
    <Tick
      label={t("Include {{path}}", { path: file.path })}
      isOn={ticked === "all"}
      isPartly={tickedIds(file, ticked).length > 0}
      onChange={(isOn) => ticks.set(file, isOn ? "all" : [])}
    />
  );
}

export function HunkTick({ file, hunk, ticks }: { file: ReviewFile; hunk: Hunk; ticks?: Ticks }) {
  const ticked = ticks?.of(file);
  if (!ticks || !ticked || hunkIds(file).length === 0) return null;
  return (
    <Tick
      label={t("Include the hunk at {{path}}:{{number}}", { path: file.path, number: hunk.newStart })}
      isOn={ticked === "all" || ticked.includes(hunk.id)}
      onChange={(isOn) => ticks.set(file, withHunk(file, ticked, hunk.id, isOn))}
    />
  );
}
