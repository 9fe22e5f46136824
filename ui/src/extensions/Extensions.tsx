/** The page of Settings for a folder's trust, plugins, skills and commands. */

import { t } from "i18next";
import { Trash2 } from "lucide-react";
import { api, type Plugin } from "../api";
import { refreshApp, useApp } from "../app/store";
import { useAction, useLoad } from "../kit/async";
import { Button, IconButton } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { Literal } from "../kit/Visible";
import { Effects } from "./Effects";
import { FolderTrust } from "./Trust";

export function Extensions() {
  return (
    <>
      <FolderTrust />
      <Plugins />
      <Library />
    </>
  );
}

function Plugins() {
  const state = useApp((app) => app.state);
  const { value: plugins, failure } = useLoad(api.pluginList, [state]);
  const action = useAction();
  const change = (work: Promise<unknown>) => action.run(() => work.then(refreshApp));
  return (
    <>
      <div className="row">
        <h3 className="grow">{t("Plugins")}</h3>
        <Button disabled={action.busy} onClick={() => change(api.pluginPick())}>
          {t("Add a plugin…")}
        </Button>
      </div>
      <Failed failure={failure ?? action.failure} />
      {plugins?.length === 0 && (
        <p className="dim">{t("None yet. A plugin is a folder with servers, hooks, skills and commands.")}</p>
      )}
      {plugins?.map((plugin) => (
        <PluginCard key={plugin.path} plugin={plugin} change={change} />
      ))}
    </>
  );
}

function PluginCard({ plugin, change }: { plugin: Plugin; change: (work: Promise<unknown>) => void }) {
  const { path, name, enabled, effects, commands, agents, problems } = plugin;
  return (
    <section className="card" aria-label={name}>
      <div className="row card-head">
        <b className="fixed">{name}</b>
        <Literal className="grow clip dim" text={path} />
        <Checkbox
          aria-label={t("Use {{name}}", { name })}
          checked={enabled}
          onChange={({ target }) => change(api.pluginSetEnabled({ path, enabled: target.checked }))}
        >
          <span className="fixed">{t("On")}</span>
        </Checkbox>
        <IconButton
          icon={Trash2}
          label={t("Remove {{name}}", { name })}
          onClick={() => change(api.pluginRemove({ path }))}
        />
      </div>
      <Effects effects={effects} />
      {commands.length > 0 && (
        <div className="card-row wrap">
          <Literal text={commands.map((command) => `/${command}`).join(" ")} />
        </div>
      )}
      {agents.length > 0 && (
        <div className="row card-row">
          <span className="tag">{t("Agents")}</span>
          <Literal className="grow wrap" text={agents.join(" ")} />
        </div>
      )}
      {problems.map((problem) => (
        <div key={problem} className="card-row">
          <Callout text={problem} />
        </div>
      ))}
    </section>
  );
}

function Library() {
  const state = useApp((app) => app.state);
  const { value, failure } = useLoad(() => Promise.all([api.slashCommandList(), api.skillList()]), [state]);
  const [commands, skills = []] = value ?? [];
  const origins = { plugin: t("Plugin"), user: t("Everywhere"), workspace: t("In this workspace") };
  return (
    <>
      <h3>{t("Skills and commands")}</h3>
      <Failed failure={failure} />
      {commands?.length === 0 ? (
        <p className="dim">{t("None yet. Skills go in .agents/skills, and commands in .belay/commands.")}</p>
      ) : (
        <div className="card">
          {commands?.map(({ name, description, origin }) => (
            <div key={name} className="row card-row">
              <Literal className="fixed" text={`/${name}`} />
              <span className="grow clip dim" title={description}>
                {description}
              </span>
              {skills.some((skill) => skill.name === name) && <span className="tag">{t("Skill")}</span>}
              <span className="tag">{origins[origin]}</span>
            </div>
          ))}
        </div>
      )}
    </>
  );
}
