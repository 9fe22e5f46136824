import type { ReactNode } from "react";

/** The largest whole number that a setting takes. */
export const MAX_WHOLE = 1_000_000_000;

export function Setting({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <div className="row setting">
      <div className="grow">
        <b>{label}</b>
        {hint && <div className="dim small">{hint}</div>}
      </div>
      {children}
    </div>
  );
}
