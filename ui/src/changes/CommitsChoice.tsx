import { t } from "i18next";
import type { Commits } from "../api";
import { Checkbox } from "../kit/Field";
import { Visible } from "../kit/Visible";

type Props = { commits: Commits; chosen: boolean; onChoose: (chosen: boolean) => void };

export function CommitsChoice({ commits: { branch, subjects }, chosen, onChoose }: Props) {
  const label = t("Take back {{count}} commits on {{branch}} too", { count: subjects.length, branch });
  return (
    <div>
      <Checkbox aria-label={label} checked={chosen} onChange={(event) => onChoose(event.target.checked)}>
        {label}
      </Checkbox>
      <p className="dim small clip">
        <Visible text={subjects.join(" · ")} />
      </p>
      {chosen && <p className="dim small">{t("Redo brings back the files, but not the commits.")}</p>}
    </div>
  );
}
