import { t } from "i18next";
import { Brain } from "lucide-react";
import { Button } from "../kit/Button";
import { Menu, MenuItem } from "../kit/Menu";
import { EFFORTS } from "../settings/efforts";

/** Null leaves the effort to the settings. */
export function Effort({ value, onChange }: { value: string | null; onChange: (effort: string | null) => void }) {
  const name = `${t("Reasoning effort")}: ${value ?? t("As in the settings")}`;
  const trigger = (
    <Button className="effort" aria-label={name} title={name}>
      <Brain />
      {value}
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <div className="caption effort-caption">{t("Reasoning effort")}</div>
      <MenuItem label={t("As in the settings")} checked={value === null} onSelect={() => onChange(null)} />
      {EFFORTS.map((effort) => (
        <MenuItem key={effort} label={effort} checked={effort === value} onSelect={() => onChange(effort)} />
      ))}
    </Menu>
  );
}
