import { t } from "i18next";
import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import { api, type ModelChoice } from "../api";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { ModelList } from "./ModelList";

type Props = { value: ModelChoice | null; onChange: (choice: ModelChoice) => void };

export function ModelPicker({ name, value, onChange, children }: Props & { name: string; children?: ReactNode }) {
  const [open, setOpen] = useState(false);
  const label = value?.model ?? t("None");
  const choose = (choice: ModelChoice) => {
    setOpen(false);
    onChange(choice);
  };
  return (
    <Popover.Root modal open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button className="shrinks" aria-label={`${name}: ${label}`} title={value?.account}>
          <span className="clip">{label}</span>
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu model-menu"
          aria-label={name}
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          <AllModels value={value} onChange={choose} />
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function AllModels({ value, onChange }: Props) {
  const accounts = useLoad(api.accountList, []);
  const names = new Set([...(value ? [value.account] : []), ...(accounts.value ?? []).map(({ name }) => name)]);
  return (
    <>
      <Failed failure={accounts.failure} />
      <ModelList accounts={[...names]} value={value} onChoose={onChange} />
    </>
  );
}
