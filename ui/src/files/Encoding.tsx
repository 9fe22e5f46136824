import { t } from "i18next";
import { ChevronDown, TriangleAlert } from "lucide-react";
import { api, type FileEncoding } from "../api";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Menu, MenuItem } from "../kit/Menu";
import { report } from "../kit/toast";

const encodings = (): [name: string, script: string][] => [
  ["UTF-8", "Unicode"],
  ["GBK", t("Simplified Chinese")],
  ["Big5", t("Traditional Chinese")],
  ["Shift_JIS", t("Japanese")],
  ["EUC-JP", t("Japanese")],
  ["EUC-KR", t("Korean")],
  ["windows-1252", t("Western European")],
  ["windows-1250", t("Central European")],
  ["ISO-8859-2", t("Central European")],
  ["windows-1251", t("Cyrillic")],
  ["KOI8-U", t("Cyrillic")],
  ["windows-1253", t("Greek")],
  ["windows-1254", t("Turkish")],
  ["windows-1255", t("Hebrew")],
  ["windows-1256", t("Arabic")],
  ["windows-1257", t("Baltic")],
  ["windows-1258", t("Vietnamese")],
  ["windows-874", t("Thai")],
  ["UTF-16LE", "Unicode"],
  ["UTF-16BE", "Unicode"],
];

function explain({ source, doubtful }: FileEncoding): string {
  if (doubtful) return t("This is not certain. Until you choose, the agent adds only ASCII text or names an encoding.");
  switch (source) {
    case "content":
      return t("The file's bytes show this.");
    case "file":
      return t("You chose this for the file.");
    case "declared":
      return t("The file or the project declares this.");
    case "default":
      return t("This is the project's encoding.");
    case "guess":
      return t("This is a guess from the file's text.");
  }
}

type Props = { path: string; revision: number; onChange: () => void };

/** Shows the encoding in which a file is read, and lets the user correct it. The file's bytes stay. */
export function EncodingMenu({ path, revision, onChange }: Props) {
  const { value, reload } = useLoad(() => api.fsEncodingGet({ path }), [path, revision]);
  const change = (saving: Promise<unknown>) => report(saving.then(reload).then(onChange));
  const label = value ? `${t("Encoding")}: ${value.name}` : t("Encoding");
  const trigger = (
    <Button aria-label={value?.doubtful ? `${label} (${t("not certain")})` : label}>
      {value?.doubtful && <TriangleAlert className="doubt" />}
      {value?.name ?? t("Encoding")}
      <ChevronDown />
    </Button>
  );
  const canBeDefault = value && (value.source === "file" || value.source === "guess") && !value.name.includes("UTF-16");
  return (
    <Menu trigger={trigger}>
      {value && <p className="encoding-note dim small wrap">{explain(value)}</p>}
      {canBeDefault && (
        <MenuItem
          label={t("Use {{name}} for the whole project", { name: value.name })}
          hint={t("For new files, and those that are not UTF-8")}
          onSelect={() => change(api.fsDefaultEncodingSet({ encoding: value.name }))}
        />
      )}
      {value?.source === "file" && (
        <MenuItem
          label={t("Forget the choice for this file")}
          onSelect={() => change(api.fsEncodingSet({ path, encoding: null }))}
        />
      )}
      {value?.source === "default" && (
        <MenuItem
          label={t("Forget the project's encoding")}
          onSelect={() => change(api.fsDefaultEncodingSet({ encoding: null }))}
        />
      )}
      {encodings().map(([name, script]) => (
        <MenuItem
          key={name}
          label={`${name} · ${script}`}
          checked={name === value?.name}
          onSelect={() => change(api.fsEncodingSet({ path, encoding: name }))}
        />
      ))}
    </Menu>
  );
}
