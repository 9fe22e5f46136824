import type { ReactNode } from "react";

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
