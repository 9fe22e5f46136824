import { t } from "i18next";
import type { Ending } from "../api";

export function describeEnding(ending: Ending): string {
  switch (ending.type) {
    case "exited":
      return t("exit {{code}}", ending);
    case "timedOut":
      return t("stopped after {{seconds}} s", ending);
    case "stopped":
      return t("stopped");
    case "running":
      return t("running as a job");
  }
}
