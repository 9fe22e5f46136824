import { t } from "i18next";
import { ExternalLink } from "lucide-react";
import { api, type JobInfo } from "../api";
import { Button } from "../kit/Button";
import { report } from "../kit/toast";

export function Ports({ job: { id, ports } }: { job: JobInfo }) {
  if (ports.length === 0) return null;
  const open = async (port: number) => api.linkOpen({ url: await api.jobOpenPort({ id, port }) });
  return (
    <div className="row card-row ports">
      <span className="grow dim">{t("It listens. Open it in your browser:")}</span>
      {ports.map((port) => (
        <Button key={port} onClick={() => report(open(port))}>
          <ExternalLink />
          {t("Port {{port}}", { port })}
        </Button>
      ))}
    </div>
  );
}
