import "./code.css";
import { t } from "i18next";
import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../kit/Button";
import { report } from "../kit/toast";
import { useTokens } from "./tokens";

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [copied, setCopied] = useState(false);
  const lines = useTokens(code.split("\n"), language);
  const tokens = lines.flatMap((line, at) => (at === 0 ? line : [{ content: "\n" }, ...line]));
  return (
    <div className="code-block">
      <pre tabIndex={0}>
        {tokens.map(({ content, color }, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: tokens have no identity and no state
          <span key={at} style={{ color }}>
            {content}
          </span>
        ))}
      </pre>
      <IconButton
        icon={copied ? Check : Copy}
        label={t("Copy")}
        onClick={() => report(navigator.clipboard.writeText(code).then(() => setCopied(true)))}
        onBlur={() => setCopied(false)}
      />
    </div>
  );
}
