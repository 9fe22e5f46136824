import { t } from "i18next";
import { api } from "../api";
import { actions, shortcuts } from "../app/actions";

/** An item's id is the label of its action. The backend fills in `edit`, and acts on `quit`. */
export function showMenu() {
  const items = (...labels: string[]) => labels.map((label) => ({ id: label, label }));
  const file = items(
    t("New chat"),
    t("Open a folder…"),
    t("Open a remote folder…"),
    t("File history"),
    t("Deleted chats"),
    t("Settings"),
  );
  const panes = items(t("Command palette"), t("Search chats"), t("Changes"), t("Files"), t("Commands"));
  const views = items(t("Open the review"), t("Show or hide the terminal"));
  const zooms = items(t("Zoom in"), t("Zoom out"), t("Actual size"));
  return api.menuSet({
    menus: [
      { id: "file", label: t("File"), items: [...file, { id: "quit", label: t("Quit") }] },
      { id: "edit", label: t("Edit") },
      { id: "view", label: t("View"), items: [...panes, ...views, ...zooms] },
      { id: "help", label: t("Help"), items: items(t("Take the tour"), t("Shortcuts"), t("Open the logs")) },
    ],
  });
}

export function chooseFromMenu(id: string) {
  [...shortcuts(), ...actions()].find(({ label }) => label === id)?.run();
}
