import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

type Labelled = { label: string; hint?: string };

function Field({ label, hint, children }: Labelled & { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
    <label className="field">
      <b>{label}</b>
      {children}
      {hint && <span className="dim small">{hint}</span>}
    </label>
  );
}

export function Input({ label, hint, ...props }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      <input className="input" aria-label={label} autoComplete="off" spellCheck={false} {...props} />
    </Field>
  );
}

export function TextArea({ label, hint, ...props }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      <textarea className="input mono" aria-label={label} rows={2} spellCheck={false} {...props} />
    </Field>
  );
}

export function Select({ label, hint, ...props }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint}>
      <span className="select">
        <select className="input" aria-label={label} {...props} />
        <ChevronDown />
      </span>
    </Field>
  );
}

export function Checkbox({ children, ...props }: ComponentProps<"input">) {
  return (
    <label className="row">
      <input type="checkbox" {...props} />
      {children}
    </label>
  );
}
