/** Reads a Jupyter notebook. Any field may be missing or of the wrong type. */

export type Cell = { kind: string; source: string; language: string; outputs: { text: string; image?: string }[] };

/** Null if it is no notebook. */
export function cellsOf(json: string): Cell[] | null {
  const notebook = parsed(json);
  const cells = at(notebook, "cells");
  const language = joined(at(notebook, "metadata", "language_info", "name")) || "python";
  if (!Array.isArray(cells)) return null;
  return cells.map((cell: unknown) => ({
    kind: joined(at(cell, "cell_type")),
    source: joined(at(cell, "source")),
    language,
    outputs: [at(cell, "outputs") ?? []].flat().map(output),
  }));
}

/** HTML, SVG and scripts are passed over for the plain text that comes with them. */
function output(value: unknown): Cell["outputs"][number] {
  const type = ["image/png", "image/jpeg"].find((type) => at(value, "data", type));
  const text = joined(at(value, "text") ?? at(value, "data", "text/plain")) || joined(at(value, "traceback"), "\n");
  return { text, image: type && `data:${type};base64,${joined(at(value, "data", type))}` };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => Object(inner)[key], value);
}

function joined(value: unknown, separator = ""): string {
  return [value]
    .flat()
    .filter((part) => typeof part === "string")
    .join(separator);
}
