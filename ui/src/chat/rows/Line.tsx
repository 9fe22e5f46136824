import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** One quiet line of the transcript. With `details`, it unfolds. */
export function Line({ icon, details, children }: { icon?: ReactNode; details?: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  if (!details) {
    return (
      <div className="row line">
        {icon}
        {children}
      </div>
    );
  }
  return (
    <>
      <button type="button" className="row line" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : icon || <ChevronRight />}
        {children}
      </button>
      {open && <div className="line-details">{details}</div>}
    </>
  );
}
