import { t } from "i18next";
import { FileText } from "lucide-react";
import type { FileRead } from "../../api";
import { FileLink } from "../../files/FileLink";
import { Literal } from "../../kit/Visible";
import type { Row } from "../transcript";
import { Line } from "./Line";

/** The files that a row has read; none if it is anything but a read that went well. */
export function readFiles(row: Row | undefined): FileRead[] {
  const display = row?.kind === "call" && row.state === "success" ? row.result?.display : null;
  return display?.type === "read" ? display.files : [];
}

export function ReadGroup({ files }: { files: FileRead[] }) {
  const [only, second] = files;
  if (only && !second) {
    return (
      <Line icon={<FileText />}>
        {t("Read")}
        <File file={only} />
      </Line>
    );
  }
  const details = files.map((file, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a file can be read twice
    <div key={at} className="row">
      <File file={file} />
    </div>
  ));
  return (
    <Line details={details}>{t("Read {{count}} files", { count: new Set(files.map((file) => file.path)).size })}</Line>
  );
}

function File({ file: { path, lines, format } }: { file: FileRead }) {
  return (
    <>
      <span className="clip">
        <FileLink place={{ path, line: lines?.[0] }}>
          <Literal text={path} />
        </FileLink>
      </span>
      {lines && <span className="fixed">{t("lines {{from}}–{{to}}", { from: lines[0], to: lines[1] })}</span>}
      {format && <span className="tag">{format}</span>}
    </>
  );
}
