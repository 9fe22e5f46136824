import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { t } from "i18next";
import { ChevronDown, Maximize2, Minimize2, Plus, X } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { revealChat } from "../app/reveal";
import { describeEnding } from "../commands/ending";
import { attach } from "../composer/attachments";
import { useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Modal } from "../kit/Modal";
import { report } from "../kit/toast";
import type { Screen } from "./screen";
import { hideTerminal, useDock } from "./store";
import { closeTab, isBusy, loadTabs, openTab, showTab, type Tab, useTabs } from "./tabs";

export function Dock() {
  const { tabs, shown } = useTabs();
  const isMaximised = useDock((dock) => dock.isMaximised);
  const { failure } = useLoad(loadTabs, []);
  const screen = tabs.find(({ id }) => id === shown)?.screen;
  return (
    <section className="dock" aria-label={t("Terminal")} data-maximised={isMaximised || undefined}>
      <div className="row dock-bar">
        <div className="row dock-tabs">
          {tabs.map((tab, at) => (
            <TabLabel key={tab.id} tab={tab} name={`${tab.name} ${at + 1}`} isShown={tab.id === shown} />
          ))}
        </div>
        <IconButton icon={Plus} label={t("New terminal")} onClick={() => report(openTab())} />
        <span className="grow" />
        {screen && <SendSelection key={shown} screen={screen} />}
        <IconButton
          icon={isMaximised ? Minimize2 : Maximize2}
          label={isMaximised ? t("Restore the terminal's size") : t("Maximise the terminal")}
          onClick={() => useDock.setState({ isMaximised: !isMaximised, wantsFocus: true })}
        />
        <IconButton icon={ChevronDown} label={t("Hide the terminal")} onClick={hideTerminal} />
      </div>
      <div className="dock-body">
        {tabs.length === 0 && <Failed failure={failure} />}
        {tabs.map((tab) => (
          <TabBody key={tab.id} tab={tab} isShown={tab.id === shown} />
        ))}
      </div>
    </section>
  );
}

function TabLabel({ tab, name, isShown }: { tab: Tab; name: string; isShown: boolean }) {
  const [isAsking, setAsking] = useState(false);
  const label = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isShown) label.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isShown]);
  const close = async () => {
    if (await isBusy(tab.id)) setAsking(true);
    else await closeTab(tab.id);
  };
  return (
    <div ref={label} className="row dock-tab">
      <button type="button" aria-current={isShown} onClick={() => showTab(tab.id)}>
        {name}
        {tab.exitCode !== undefined && (
          <span className="bad"> · {describeEnding({ type: "exited", code: tab.exitCode })}</span>
        )}
      </button>
      <IconButton icon={X} label={t("Close {{name}}", { name })} onClick={() => report(close())} />
      {isAsking && (
        <Modal title={t("Close this terminal?")} className="closing-terminal" onClose={() => setAsking(false)}>
          <p>{t("A program still runs in it, and will stop.")}</p>
          <div className="row">
            <span className="grow" />
            <Button onClick={() => setAsking(false)}>{t("Cancel")}</Button>
            <Button className="primary" onClick={() => report(closeTab(tab.id))}>
              {t("Stop and close")}
            </Button>
          </div>
        </Modal>
      )}
    </div>
  );
}

/** A hidden tab keeps its room, so that its shell has the right size. */
function TabBody({ tab: { screen, written }, isShown }: { tab: Tab; isShown: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const wantsFocus = useDock((dock) => dock.wantsFocus);
  useLayoutEffect(() => {
    if (!box.current) return;
    screen.showIn(box.current);
    screen.xterm.textarea?.setAttribute("aria-label", t("Terminal input"));
    screen.attach(written);
    const sizes = new ResizeObserver(() => screen.fit());
    sizes.observe(box.current);
    return () => sizes.disconnect();
  }, [screen, written]);
  useEffect(() => {
    if (!isShown || !wantsFocus) return;
    screen.xterm.focus();
    useDock.setState({ wantsFocus: false });
  }, [screen, isShown, wantsFocus]);
  return <div ref={box} className="dock-screen" data-takes-keys data-shown={isShown} />;
}

function SendSelection({ screen: { xterm } }: { screen: Screen }) {
  const [hasSelection, setHasSelection] = useState(xterm.hasSelection());
  useEffect(() => {
    const listener = xterm.onSelectionChange(() => setHasSelection(xterm.hasSelection()));
    return () => listener.dispose();
  }, [xterm]);
  const send = () => {
    const text = xterm.getSelection().trimEnd();
    xterm.clearSelection();
    revealChat();
    report(attach([{ type: "text", name: t("Terminal"), text }]));
  };
  return (
    <Button disabled={!hasSelection} onClick={send}>
      {t("Send the selection to the chat")}
    </Button>
  );
}
