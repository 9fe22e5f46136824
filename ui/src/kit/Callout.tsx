import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Failure } from "../api";
import { explainFailure } from "../locales/backend";

export function Callout({ text, failed, children }: { text: string; failed?: boolean; children?: ReactNode }) {
  return (
    <div className={failed ? "row callout failure" : "row callout"} role={failed ? "alert" : "status"}>
      {failed ? <CircleAlert /> : <TriangleAlert />}
      <span className="grow wrap">{text}</span>
      {children}
    </div>
  );
}

export function Failed({ failure }: { failure: Failure | undefined }) {
  return failure && <Callout failed text={explainFailure(failure)} />;
}
