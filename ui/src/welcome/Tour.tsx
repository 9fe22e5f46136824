import { api } from "../api";
import "./welcome.css";
import { t } from "i18next";
import { Footprints } from "lucide-react";
import { openWorkspace, refresh } from "../app/connect";
import { useApp } from "../app/store";
import { openChat, send } from "../chat/store";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { report } from "../kit/toast";

export async function startTour() {
  await api.tourStart();
  await refresh();
  await openChat(null);
  await send(t("Invoice totals are too low. Fix that, and remove the old price list."), { mode: "ask" });
}

async function endTour() {
  await openChat(null);
  await api.tourEnd();
  const last = useApp.getState().state?.recent[0];
  await (last ? openWorkspace(last.path) : refresh());
}

export function TourOffer() {
  const { run, busy, failure } = useAction();
  return (
    <>
      <div className="row tour-offer">
        <span className="grow dim">{t("No model yet? Watch a script work on a sample.")}</span>
        <Button disabled={busy} onClick={() => run(startTour)}>
          <Footprints />
          {t("Take the tour")}
        </Button>
      </div>
      <Failed failure={failure} />
    </>
  );
}

export function TourBanner() {
  return (
    <div className="row tour-banner">
      <Footprints />
      <span className="grow">{t("This is a fixed script, not a model. The sample folder goes when it ends.")}</span>
      <Button onClick={() => report(endTour())}>{t("End the tour")}</Button>
    </div>
  );
}
