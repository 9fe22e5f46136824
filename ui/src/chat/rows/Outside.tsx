/** What came back from outside the workspace. */

import { t } from "i18next";
import { useState } from "react";
import type { Display, WebHit } from "../../api";
import { Link } from "../../code/Markdown";
import { Modal } from "../../kit/Modal";

export function Hits({ hits }: { hits: WebHit[] }) {
  return hits.map(({ title, url }) => (
    <p key={url} className="markdown clip">
      <Link href={url}>{title || url}</Link> <span className="dim small">{url}</span>
    </p>
  ));
}

/** A result's pictures and console errors. They show without unfolding its row. */
export function Sights({ display }: { display: Display | null }) {
  const [enlarged, setEnlarged] = useState<string | null>(null);
  const page = display?.type === "page" ? display : null;
  const pictures = display?.type === "outside" ? display.images : page?.screenshot ? [page.screenshot] : [];
  const errors = page?.consoleErrors ?? [];
  if (pictures.length + errors.length === 0) return null;
  const name = page ? t("Screenshot of {{url}}", { url: page.url }) : t("A picture from the tool");
  return (
    <div className="line-details stack">
      <div className="row sights">
        {[...new Set(pictures)].map((url) => (
          <button key={url} type="button" onClick={() => setEnlarged(url)}>
            <img src={url} alt={name} />
          </button>
        ))}
      </div>
      {errors.length > 0 && <pre className="bad small wrap">{errors.join("\n")}</pre>}
      {enlarged && (
        <Modal title={page?.title || name} className="wide" onClose={() => setEnlarged(null)}>
          <img className="enlarged" src={enlarged} alt={name} />
        </Modal>
      )}
    </div>
  );
}
