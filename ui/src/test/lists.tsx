/** Stands in for virtua, which draws no rows where nothing has a size. */
export function Virtualizer({ data, children }) {
  return data ? data.map(children) : children;
}

export const VList = Virtualizer;
