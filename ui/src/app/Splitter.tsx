import { t } from "i18next";
import { useLayoutEffect, useState } from "react";
import { useLayout } from "./layout";

const STEP_PX = 16;

/** The edge of a pane, to drag or to move with the arrow keys. app.css keeps the pane within its bounds. */
export function Splitter({ pane }: { pane: "sidebar" | "panel" }) {
  const wanted = useLayout((layout) => layout[pane]);
  const [percent, setPercent] = useState(0);
  const width = () => document.querySelector(`.${pane}`)?.getBoundingClientRect().width ?? 0;
  const resize = (to: number | null) => useLayout.setState({ [pane]: to });
  useLayoutEffect(() => {
    document.documentElement.style.setProperty(`--${pane}-width`, wanted === null ? null : `${wanted}px`);
    setPercent(Math.round((100 * width()) / innerWidth));
  });
  return (
    <hr
      className="splitter"
      tabIndex={0}
      aria-orientation="vertical"
      aria-label={pane === "sidebar" ? t("Width of the sidebar") : t("Width of the panel")}
      aria-valuenow={percent}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) resize(pane === "sidebar" ? clientX : innerWidth - clientX);
      }}
      onDoubleClick={() => resize(null)}
      onKeyDown={({ key }) => {
        const right = { ArrowRight: STEP_PX, ArrowLeft: -STEP_PX }[key];
        if (right) resize(width() + (pane === "sidebar" ? right : -right));
      }}
    />
  );
}
