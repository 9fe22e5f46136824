// A value as JSON, with words for what JSON lacks. It runs among the page's scripts, and leaves no global.
// biome-ignore lint/correctness/noUnusedVariables: evaluate.rs adds the call
async function belayDescribe(promised, maxLength) {
  const above = [];
  function replace(_, value) {
    if (value instanceof Node) return value.outerHTML ?? value.nodeValue ?? value.nodeName;
    if (value instanceof Error || ["bigint", "function", "symbol"].includes(typeof value)) return String(value);
    if (typeof value !== "object" || value === null) return value;
    while (above.length && above.at(-1).shown !== this) above.pop();
    if (above.some((outer) => outer.value === value)) return "(circular)";
    const isList = !Array.isArray(value) && Symbol.iterator in value && ("length" in value || "size" in value);
    const shown = isList ? [...value] : value;
    above.push({ value, shown });
    return shown;
  }
  return (JSON.stringify(await promised, replace) ?? "undefined").slice(0, maxLength);
}
