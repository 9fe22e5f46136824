use belay_engine::{Engine, Finding, InForce, Preferences, Result, SavedRule, TelemetrySettings, WebInfo, Workspace};

use crate::connection::Caller;
use crate::table::*;

pub(crate) fn preferences_get(engine: Engine, _: PreferencesGet) -> Result<Preferences> {
    engine.preferences()
}

pub(crate) fn preferences_set(engine: Engine, PreferencesSet { preferences }: PreferencesSet) -> Result<()> {
    engine.set_preferences(&preferences)
}

pub(crate) fn settings_change(engine: Engine, SettingsChange { changes }: SettingsChange) -> Result<()> {
    engine.change_settings(&changes)
}

pub(crate) fn settings_in_force(workspace: Workspace, SettingsInForce { chat_id }: SettingsInForce) -> Result<InForce> {
    workspace.in_force(chat_id.as_deref())
}

pub(crate) fn rule_list(workspace: Workspace, RuleList { chat_id }: RuleList) -> Result<Vec<SavedRule>> {
    workspace.rules(chat_id.as_deref())
}

pub(crate) fn rule_remove(workspace: Workspace, RuleRemove { chat_id, rule }: RuleRemove) -> Result<()> {
    workspace.remove_rule(chat_id.as_deref(), &rule)
}

pub(crate) fn directory_list(workspace: Workspace, _: DirectoryList) -> Result<Vec<String>> {
    workspace.directories()
}

pub(crate) fn directory_add(workspace: Workspace, DirectoryAdd { path }: DirectoryAdd) -> Result<()> {
    workspace.add_directory(&path)
}

pub(crate) fn directory_remove(workspace: Workspace, DirectoryRemove { path }: DirectoryRemove) -> Result<()> {
    workspace.remove_directory(&path)
}

pub(crate) async fn web_get(engine: Engine, _: WebGet) -> Result<WebInfo> {
    engine.web().await
}

pub(crate) async fn web_set(engine: Engine, WebSet { settings, key }: WebSet) -> Result<WebInfo> {
    engine.set_web(&settings, key.as_deref()).await
}

pub(crate) fn telemetry_get(engine: Engine, _: TelemetryGet) -> Result<TelemetrySettings> {
    engine.telemetry()
}

pub(crate) fn telemetry_set(engine: Engine, TelemetrySet { settings }: TelemetrySet) -> Result<()> {
    engine.set_telemetry(&settings)
}

pub(crate) async fn doctor_run(caller: Caller, _: DoctorRun) -> Result<Vec<Finding>> {
    match caller.workspace_if_any().await? {
        Some(workspace) => workspace.examine().await,
        None => caller.engine().examine().await,
    }
}
