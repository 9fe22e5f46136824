import { t } from "i18next";
import { api } from "../api";
import { refreshApp, useApp } from "../app/store";
import { Button } from "../kit/Button";
import { Callout } from "../kit/Callout";
import { report } from "../kit/toast";
import { explainFailure } from "../locales/backend";
import { useShownHost } from "../remote/store";

/** A mistake in the settings, with the way to it. */
export function Problem() {
  const problem = useApp((app) => app.state?.problem);
  const isInUsersFile = useApp((app) => app.preferences === null);
  const canOpen = useShownHost() === null || isInUsersFile;
  if (!problem) return null;
  const open = () => (isInUsersFile ? api.settingsOpen() : api.fsOpen({ path: ".belay/settings.json" }));
  return (
    <Callout failed text={explainFailure(problem)}>
      <div className="stack problem-actions">
        {problem.code === "invalid_settings" && canOpen && (
          <Button onClick={() => report(open())}>{t("Open the file")}</Button>
        )}
        <Button onClick={() => report(refreshApp())}>{t("Check again")}</Button>
      </div>
    </Callout>
  );
}
