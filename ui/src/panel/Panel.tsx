import { t } from "i18next";
import { SquareTerminal, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { openPanel, type PanelTab, useApp } from "../app/store";
import { Changes, useShownChanges } from "../changes/Changes";
import { Commands } from "../commands/Commands";
import { Files } from "../files/Files";
import { Boundary } from "../kit/Boundary";
import { Button, IconButton } from "../kit/Button";
import { showTerminal } from "../terminal/store";

export function Panel() {
  const shown = useApp((app) => app.panel);
  return shown && <OpenPanel shown={shown} />;
}

function OpenPanel({ shown }: { shown: PanelTab }) {
  const changes = useShownChanges();
  const files = changes.changes?.files.filter((file) => !file.generated) ?? [];
  const tabs = [
    {
      id: "changes",
      title: `${t("Changes")} ${files.length || ""}`,
      body: <Changes key={changes.chatId} shown={changes} />,
    },
    { id: "files", title: t("Files"), body: <Files changed={files} /> },
    {
      id: "commands",
      title: t("Commands"),
      body: (
        <>
          <div className="row commands-bar">
            <Button onClick={showTerminal}>
              <SquareTerminal />
              {t("Open the terminal")}
            </Button>
          </div>
          <Commands />
        </>
      ),
    },
  ];
  return (
    <Tabs.Root asChild value={shown} onValueChange={(tab) => openPanel(tab as PanelTab)}>
      <aside className="panel">
        <header className="row bar">
          <Tabs.List className="row grow">
            {tabs.map(({ id, title }) => (
              <Tabs.Trigger key={id} value={id} className="tab">
                {title}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <IconButton icon={X} label={t("Close the panel")} onClick={() => openPanel(null)} />
        </header>
        {tabs.map(({ id, body }) => (
          <Tabs.Content key={id} value={id} className="panel-body">
            <Boundary>{body}</Boundary>
          </Tabs.Content>
        ))}
      </aside>
    </Tabs.Root>
  );
}
