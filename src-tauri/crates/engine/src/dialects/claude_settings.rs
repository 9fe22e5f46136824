//! `.claude/settings.json` and `.claude/settings.local.json`.

use std::path::Path;

use belay_base::{Notice, Result};

use super::rules::add_rules;
use super::{Names, WrittenHooks, object, section, texts, without_effect};
use crate::RuleList;
use crate::settings::{Directory, Local};

pub(crate) fn read_claude_settings(file: &Path, text: &str, root: &Path, notes: &mut Vec<Notice>) -> Result<Local> {
    let (mut settings, mut local) = (object(file, text)?, Local::default());
    let mut permissions = section(file, &mut settings, "permissions")?;
    for (key, list) in [("allow", RuleList::Allow), ("ask", RuleList::Ask), ("deny", RuleList::Deny)] {
        add_rules(&mut local, list, texts(permissions.shift_remove(key)), root, notes);
    }
    let hidden = texts(settings.shift_remove("ignorePatterns")).into_iter().map(|glob| format!("Read({glob})"));
    add_rules(&mut local, RuleList::Deny, hidden.collect(), root, notes);
    let folders = texts(permissions.shift_remove("additionalDirectories"));
    local.additional_directories = folders.into_iter().map(|path| Directory { path, commands_write: false }).collect();
    let servers = texts(settings.shift_remove("disabledMcpjsonServers"));
    local.tools.exclude.extend(servers.iter().map(|server| format!("mcp__{server}__*")));
    for (name, value) in section(file, &mut settings, "env")? {
        local.variables.insert(name, texts(Some(value)).concat());
    }
    if settings.shift_remove("disableAllHooks").is_none_or(|is_off| is_off != true) {
        local.hooks =
            WrittenHooks::read(section(file, &mut settings, "hooks")?).written_for(Names::Claude, &local.variables);
        notes.extend(local.hooks.notes());
    }
    let others = permissions.keys().map(|key| format!("permissions.{key}")).chain(settings.keys().cloned());
    notes.extend(without_effect(others));
    Ok(local)
}
