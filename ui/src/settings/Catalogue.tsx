import { t } from "i18next";
import { useState } from "react";
import { api } from "../api";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Spinner } from "../kit/Spinner";
import { Setting } from "./Setting";

export function Catalogue() {
  const [models, setModels] = useState<number | null>(null);
  const refreshing = useAction();
  const refresh = async () => {
    setModels(null);
    setModels(await api.catalogueRefresh());
  };
  const hint =
    models === null
      ? t("The models' sizes and prices. Refresh it from models.dev if yours is newer.")
      : t("Refreshed. Models listed: {{models}}.", { models });
  return (
    <>
      <Setting label={t("Catalogue")} hint={hint}>
        {refreshing.busy && <Spinner />}
        <Button disabled={refreshing.busy} onClick={() => refreshing.run(refresh)}>
          {t("Refresh")}
        </Button>
      </Setting>
      <Failed failure={refreshing.failure} />
    </>
  );
}
