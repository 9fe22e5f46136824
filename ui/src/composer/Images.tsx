import { t } from "i18next";
import { X } from "lucide-react";
import { IconButton } from "../kit/Button";

export function Images({ urls = [], onRemove }: { urls?: string[]; onRemove?: (url: string) => void }) {
  if (urls.length === 0) return null;
  return (
    <div className="row images">
      {urls.map((url, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a URL can have megabytes, and an image has no state
        <div key={at}>
          <img src={url} alt={t("Attachment {{number}}", { number: at + 1 })} />
          {onRemove && <IconButton icon={X} label={t("Remove this image")} onClick={() => onRemove(url)} />}
        </div>
      ))}
    </div>
  );
}
