import { t } from "i18next";
import type { ErrorCode, Failure } from "../../api";
import { openSettings } from "../../app/store";
import { Button } from "../../kit/Button";
import { Callout } from "../../kit/Callout";
import { report } from "../../kit/toast";
import { explainFailure } from "../../locales/backend";
import { openChat } from "../store";

export function ErrorRow({ failure }: { failure: Failure }) {
  const next = nextStep(failure.code);
  return (
    <Callout failed text={explainFailure(failure)}>
      {next && <Button onClick={next.act}>{next.label}</Button>}
    </Callout>
  );
}

function nextStep(code: ErrorCode): { label: string; act: () => void } | null {
  const act = () => openSettings("providers");
  switch (code) {
    case "bad_key":
      return { label: t("Set the key"), act };
    case "no_model":
    case "model_not_found":
    case "quota_spent":
    case "network":
    case "provider":
      return { label: t("Check the provider"), act };
    case "overloaded":
    case "rate_limited":
      return { label: t("Set a fallback model"), act };
    case "context_overflow":
      return { label: t("Start a new chat"), act: () => report(openChat(null)) };
    default:
      return null;
  }
}
