import { t } from "i18next";
import { Columns2, PanelLeft, Pilcrow, WrapText } from "lucide-react";
import { IconButton } from "../kit/Button";
import { useDiffLayout } from "./layout";

export function LayoutSwitch({ name }: { name: keyof ReturnType<typeof useDiffLayout.getState> }) {
  const isOn = useDiffLayout((layout) => layout[name]);
  const look = {
    hasTree: { icon: PanelLeft, label: t("Tree of files") },
    isSplit: { icon: Columns2, label: t("Side by side") },
    wraps: { icon: WrapText, label: t("Wrap long lines") },
    hidesSpace: { icon: Pilcrow, label: t("Hide changes of white space") },
  }[name];
  return (
    <IconButton {...look} aria-pressed={isOn} data-repeats onClick={() => useDiffLayout.setState({ [name]: !isOn })} />
  );
}
