import type { Approval, Rehearsal } from "../api";

/** Undefined unless it is for a command that can be rehearsed. */
export function rehearsalOf({ subject }: Approval): Rehearsal | undefined {
  return subject.type === "command" ? subject.rehearsal : undefined;
}

export function isRehearsing(approval: Approval): boolean {
  return rehearsalOf(approval)?.type === "running";
}
