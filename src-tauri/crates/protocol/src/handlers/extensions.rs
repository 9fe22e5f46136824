use belay_engine::{
    Engine, Found, McpPrompt, McpResource, McpServer, Plugin, Result, SkillInfo, SlashCommand, TakeOver, Trust,
    Workspace,
};

use crate::table::*;

pub(crate) fn trust_get(workspace: Workspace, _: TrustGet) -> Result<Option<Trust>> {
    workspace.trust()
}

pub(crate) fn trust_set(workspace: Workspace, TrustSet { fingerprint }: TrustSet) -> Result<()> {
    workspace.set_trusted(fingerprint.as_deref())
}

pub(crate) fn found_list(workspace: Workspace, _: FoundList) -> Result<Vec<Found>> {
    workspace.found()
}

pub(crate) fn take_over_list(engine: Engine, _: TakeOverList) -> Result<Vec<TakeOver>> {
    engine.take_over_offers()
}

pub(crate) fn take_over_apply(engine: Engine, TakeOverApply { ids }: TakeOverApply) -> Result<()> {
    engine.take_over(&ids)
}

pub(crate) fn skill_list(workspace: Workspace, _: SkillList) -> Result<Vec<SkillInfo>> {
    workspace.skills()
}

pub(crate) fn slash_command_list(workspace: Workspace, _: SlashCommandList) -> Result<Vec<SlashCommand>> {
    workspace.commands()
}

pub(crate) fn plugin_list(engine: Engine, _: PluginList) -> Result<Vec<Plugin>> {
    engine.plugins()
}

pub(crate) fn plugin_set_enabled(engine: Engine, PluginSetEnabled { path, enabled }: PluginSetEnabled) -> Result<()> {
    engine.set_plugin_enabled(&path, enabled)
}

pub(crate) fn plugin_remove(engine: Engine, PluginRemove { path }: PluginRemove) -> Result<()> {
    engine.remove_plugin(&path)
}

pub(crate) async fn mcp_list(workspace: Workspace, _: McpList) -> Result<Vec<McpServer>> {
    workspace.mcp_servers().await
}

pub(crate) fn mcp_log(workspace: Workspace, McpLog { server }: McpLog) -> Result<Vec<String>> {
    workspace.mcp_log(&server)
}

pub(crate) fn mcp_add(workspace: Workspace, McpAdd { pasted, name }: McpAdd) -> Result<Vec<String>> {
    workspace.add_mcp_servers(&pasted, name.as_deref())
}

pub(crate) async fn mcp_remove(workspace: Workspace, McpRemove { server }: McpRemove) -> Result<()> {
    workspace.remove_mcp_server(&server).await
}

pub(crate) fn mcp_restart(workspace: Workspace, McpRestart { server }: McpRestart) -> Result<()> {
    workspace.restart_mcp_server(&server)
}

pub(crate) fn mcp_set_enabled(workspace: Workspace, McpSetEnabled { server, enabled }: McpSetEnabled) -> Result<()> {
    workspace.set_mcp_server_enabled(&server, enabled)
}

pub(crate) fn mcp_set_tool_enabled(
    workspace: Workspace,
    McpSetToolEnabled { tool, enabled }: McpSetToolEnabled,
) -> Result<()> {
    workspace.set_mcp_tool_enabled(&tool, enabled)
}

pub(crate) async fn mcp_sign_out(workspace: Workspace, McpSignOut { server }: McpSignOut) -> Result<()> {
    workspace.mcp_sign_out(&server).await
}

pub(crate) fn mcp_resources(workspace: Workspace, _: McpResources) -> Result<Vec<McpResource>> {
    workspace.mcp_resources()
}

pub(crate) fn mcp_prompts(workspace: Workspace, _: McpPrompts) -> Result<Vec<McpPrompt>> {
    workspace.mcp_prompts()
}
