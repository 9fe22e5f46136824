/** The `/review` message, and the call that it becomes. */

import type { ReviewScope } from "../api";
import type { Call, Row, RowOf } from "../chat/transcript";

export function isReviewCall(row: Row): row is Call {
  return row.kind === "call" && row.name === "new_task" && Object(row.arguments).agent === "belay:review";
}

export function reviewMessage(scope: ReviewScope): string {
  if (scope.type === "uncommitted") return "/review uncommitted";
  if (scope.type === "branch") return `/review branch ${scope.base ?? ""}`.trim();
  if (scope.span.type === "turn") return `/review turn ${scope.span.turn}`;
  return scope.span.type === "lastTurn" ? "/review turn" : "/review chat";
}

/** Nothing if the message names no scope. */
export function scopeIn(message: RowOf<"user">, chatId: string): ReviewScope | undefined {
  const [, name, detail] = message.text.trim().split(/\s+/);
  if (name === "uncommitted") return { type: "uncommitted" };
  if (name === "branch") return { type: "branch", base: detail ?? null };
  if (name !== "turn") return undefined;
  const turn = Number(detail) || message.turn - 1;
  return { type: "changes", chatId, span: { type: "turn", turn } };
}
