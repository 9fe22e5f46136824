import { t } from "i18next";
import { ArrowUp, Folder } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { api, type HostFolders } from "../api";
import { openWorkspace } from "../app/connect";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { focusHome } from "../kit/focus";
import { hasCommandKey, isComposing, shortcut } from "../kit/keys";
import { ListBox, stepOnKey } from "../kit/ListBox";
import { Spinner } from "../kit/Spinner";
import { Visible } from "../kit/Visible";
import { hostOf, pathOf } from "./address";
import { HostButton } from "./HostMark";

const LIST = "remote-folders";

type Props = { start: HostFolders; onBack: () => void; onOpened: () => void };

/** The field holds the path. The list has the folders up to its last slash, and what follows that narrows it. */
export function FolderBrowser({ start, onBack, onOpened }: Props) {
  const host = hostOf(start.path) ?? "";
  const [typed, setTyped] = useState(asTyped(start.path));
  const [chosen, setChosen] = useState(0);
  const opening = useAction();
  const cut = typed.lastIndexOf("/") + 1;
  const { listing, failure } = useListing(addressOf(host, typed.slice(0, cut)), start);
  const found = foldersFor(typed.slice(cut), listing?.folders ?? []);

  const change = (text: string) => {
    setTyped(text);
    setChosen(0);
  };
  const enter = (address: string | null | undefined) => {
    if (address) change(asTyped(address));
    focusHome();
  };
  const open = () => opening.busy || opening.run(() => openWorkspace(addressOf(host, typed), onOpened));
  const keys = {
    "aria-activedescendant": found[chosen] && `${LIST}-${chosen}`,
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== "Enter" || isComposing(event.nativeEvent)) stepOnKey(event, chosen, found.length, setChosen);
      else if (hasCommandKey(event.nativeEvent)) open();
      else enter(found[chosen]);
    },
  };

  return (
    <>
      <div className="row">
        <HostButton host={host} />
        <input
          className="input mono grow"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked for this field
          autoFocus
          data-home
          role="combobox"
          aria-label={t("Path on the host")}
          aria-expanded={found.length > 0}
          aria-controls={LIST}
          spellCheck={false}
          value={typed}
          onChange={(event) => change(event.target.value)}
          {...keys}
        />
        <IconButton
          icon={ArrowUp}
          label={t("Up one folder")}
          data-repeats
          disabled={!listing?.parent}
          onClick={() => enter(listing?.parent)}
        />
      </div>
      {found.length > 0 ? (
        <ListBox
          key={listing?.path}
          id={LIST}
          className="grow"
          aria-label={t("Folders")}
          items={found}
          chosen={chosen}
          onChoose={(at) => enter(found[at])}
          {...keys}
        >
          {(address) => (
            <>
              <Folder className="dim" />
              <span className="clip">
                <Visible text={nameOf(address)} />
              </span>
            </>
          )}
        </ListBox>
      ) : (
        <p className="empty">{listing ? t("No folders to show here.") : !failure && <Spinner />}</p>
      )}
      <Failed failure={opening.failure ?? failure} />
      <div className="row actions">
        <Button onClick={onBack}>{t("Another host")}</Button>
        <span className="grow" />
        {opening.busy && <Spinner />}
        <Button className="primary" keys={shortcut("Enter")} disabled={opening.busy} onClick={open}>
          {t("Open this folder")}
        </Button>
      </div>
    </>
  );
}

/** Never the listing of the folder before, where Enter would go astray. */
function useListing(address: string, start: HostFolders) {
  const load = async () => ({ address, listing: address === start.path ? start : await api.hostFolders({ address }) });
  const { value, failure } = useLoad(load, [address]);
  return { listing: value?.address === address ? value.listing : undefined, failure };
}

/** Those that start with `begun` come first. A hidden one shows once its dot is typed. */
export function foldersFor(begun: string, folders: string[]): string[] {
  const wanted = begun.toLowerCase();
  const name = (address: string) => nameOf(address).toLowerCase();
  const visible = folders.filter((address) => wanted.startsWith(".") || !name(address).startsWith("."));
  const starting = visible.filter((address) => name(address).startsWith(wanted));
  return [...new Set([...starting, ...visible.filter((address) => name(address).includes(wanted))])];
}

/** A path that is not absolute starts at the home there. */
export function addressOf(host: string, typed: string): string {
  const isInHome = /^~(\/|$)/.test(typed);
  const path = typed.startsWith("/") ? typed : isInHome ? `/${typed}` : `/~/${typed}`;
  return host + (path.replace(/\/+$/, "") || "/");
}

function asTyped(address: string): string {
  return pathOf(address).replace(/\/?$/, "/");
}

function nameOf(address: string): string {
  return address.slice(address.lastIndexOf("/") + 1);
}
