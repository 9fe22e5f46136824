import { t } from "i18next";
import { shortcuts } from "../app/actions";
import { shortcut } from "../kit/keys";

export function Shortcuts() {
  const rows = [
    [t("Send"), "Enter"],
    [t("New line"), "Shift Enter"],
    [t("Approve"), shortcut("Enter")],
    [t("Deny, or stop the turn"), "Esc"],
    ...shortcuts().map(({ label, keys: [key = ""] }) => [label, shortcut(key)]),
  ];
  return (
    <div className="card">
      {rows.map(([label, keys]) => (
        <div key={label} className="row shortcut">
          <span className="grow">{label}</span>
          <kbd className="tag">{keys}</kbd>
        </div>
      ))}
    </div>
  );
}
