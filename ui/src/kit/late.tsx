import { type ComponentType, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { NotShown } from "./Boundary";

/**
 * A part whose code is loaded when it is first drawn. `placeholder` keeps its room until then.
 * React's `lazy` would do, but once it has shown a placeholder it keeps it for 300 ms.
 */
export function late<Props extends object>(load: () => Promise<ComponentType<Props>>, placeholder?: ReactNode) {
  const useLoaded = create<{ Part?: ComponentType<Props>; cause?: string }>(() => ({}));
  // biome-ignore lint/correctness/noComponentHookFactories: called once, at the top of a module
  return function Late(props: Props) {
    const { Part, cause } = useLoaded();
    useEffect(() => {
      if (useLoaded.getState().Part) return;
      load().then(
        (Part) => useLoaded.setState({ Part }),
        (thrown) => useLoaded.setState({ cause: String(thrown) }),
      );
    }, []);
    if (Part) return <Part {...props} />;
    return cause === undefined ? placeholder : <NotShown cause={cause} />;
  };
}
