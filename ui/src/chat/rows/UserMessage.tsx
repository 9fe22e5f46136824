import type { RowOf } from "../transcript";

export function UserMessage({ row }: { row: RowOf<"user"> }) {
  return <div className="user-message wrap">{row.text}</div>;
}
