import { t } from "i18next";
import { FileClock } from "lucide-react";
import { IconButton } from "../kit/Button";
import { showHistory } from "./store";

export function HistoryButton({ path }: { path: string }) {
  return <IconButton icon={FileClock} label={t("History of {{path}}", { path })} onClick={() => showHistory(path)} />;
}
