import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button">;

/** `keys` is a shortcut to show. It stays out of the button's name. */
export function Button({ className = "", keys, ...props }: Props & { keys?: string }) {
  const name = keys && typeof props.children === "string" ? props.children : undefined;
  return <button type="button" className={`button ${className}`} data-keys={keys} aria-label={name} {...props} />;
}

export function IconButton({ icon: Icon, label, ...props }: Props & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...props}>
      <Icon />
    </button>
  );
}
