//! Where other agents keep the user's own set-up.

use std::path::{Path, PathBuf};

use belay_agent::policy::Rule;
use belay_workspace::content_hash;
use serde_json::{Value, json};

use super::secrets::{holds_a_secret, without_secrets};
use super::{Saving, TakeOver};
use crate::FoundKind;
use crate::dialects::{Object, WrittenHooks, gemini_servers, is_claudes_rule, read_object, texts};

const CLINE_IN_VS_CODE: &str = "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json";
/// Where programs keep their settings on Linux, macOS and Windows.
const SETTINGS_FOLDERS: [&str; 3] = [".config", "Library/Application Support", "AppData/Roaming"];
const INSTRUCTIONS: [(&str, &str); 6] = [
    ("claude.md", ".claude/CLAUDE.md"),
    ("claude-rules.md", ".claude/rules"),
    ("gemini.md", ".gemini/GEMINI.md"),
    ("codex.md", ".codex/AGENTS.md"),
    ("cline.md", "Documents/Cline/Rules"),
    ("cline-rules.md", ".cline/rules"),
];

struct Offers<'a> {
    /// Belay's own, as they are written.
    settings: &'a Value,
    all: Vec<(TakeOver, Saving)>,
}

/// `rules` is the folder of the user's rules in Belay's home.
pub(super) fn offers(home: &Path, settings: &Value, rules: &Path) -> Vec<(TakeOver, Saving)> {
    let mut offers = Offers { settings, all: Vec::new() };
    let (state, claudes, geminis) =
        (home.join(".claude.json"), home.join(".claude/settings.json"), home.join(".gemini/settings.json"));
    let kept = read(&state);
    offers.add_servers(&state, &[], entries(&kept["mcpServers"]));
    for (project, own) in entries(&kept["projects"]).iter().filter(|(project, _)| Path::new(project).is_dir()) {
        let (mut servers, off) = (entries(&kept["mcpServers"]), texts(own.get("disabledMcpServers").cloned()));
        servers.retain(|name, _| off.contains(name));
        servers.extend(entries(&own["mcpServers"]));
        offers.add_servers(&state, &["workspaces", project], switched_off(servers, &off));
    }
    let of_gemini = read(&geminis);
    let off = texts(of_gemini["mcp"].get("excluded").or(of_gemini.get("excludeMCPServers")).cloned());
    offers.add_servers(&geminis, &[], switched_off(gemini_servers(entries(&of_gemini["mcpServers"])), &off));
    let in_vs_code = SETTINGS_FOLDERS
        .iter()
        .flat_map(|folder| [CLINE_IN_VS_CODE, "Code/User/mcp.json"].map(|file| Path::new(folder).join(file)));
    for file in [".cursor/mcp.json", ".cline/data/settings/cline_mcp_settings.json"]
        .map(PathBuf::from)
        .into_iter()
        .chain(in_vs_code)
    {
        let (file, fields) = (home.join(&file), read(&home.join(&file)));
        offers.add_servers(&file, &[], entries(fields.get("mcpServers").unwrap_or(&fields["servers"])));
    }
    offers.add_rules(&claudes);
    offers.add_hooks(&claudes, "claude");
    offers.add_hooks(&geminis, "gemini");
    offers.add_plugins(&home.join(".claude/plugins/installed_plugins.json"));
    for (name, path) in INSTRUCTIONS.map(|(name, path)| (name, home.join(path))) {
        if path.exists() && !rules.join(name).exists() {
            let line = format!("@{}\n", path.display().to_string().replace(' ', "\\ "));
            offers.add(
                FoundKind::Instructions,
                &path,
                "",
                line.trim().into(),
                Saving::Import { name: name.into(), line },
            );
        }
    }
    offers.all
}

impl Offers<'_> {
    fn add_servers(&mut self, file: &Path, scope: &[&str], entries: Object) {
        for (name, entry) in entries {
            let keys: Vec<String> = scope.iter().chain(&["mcpServers", &name]).map(|key| (*key).into()).collect();
            let is_offered =
                self.all.iter().any(|(_, saving)| matches!(saving, Saving::Set { keys: known, .. } if *known == keys));
            if is_offered || !self.saved(&keys).is_null() {
                continue;
            }
            let Some((value, variables)) = without_secrets(&name, entry) else { continue };
            let label = scope.last().map_or(name.clone(), |project| format!("{name} ({project})"));
            self.add(FoundKind::Servers, file, &label, value.to_string(), Saving::Set { keys, value }).variables =
                variables;
        }
    }

    fn add_rules(&mut self, file: &Path) {
        let permissions = read(file)["permissions"].take();
        for list in ["deny", "ask", "allow"] {
            let mut rules = texts(permissions.get(list).cloned());
            // A rule that forbids is no place for a key, and must not be lost to a false alarm.
            rules.retain(|rule| {
                is_claudes_rule(&Rule::Prefix(rule.clone())) && (list != "allow" || !holds_a_secret(rule))
            });
            self.add_to_list(
                FoundKind::Rules,
                file,
                list,
                ["permissions", list],
                rules.into_iter().map(Into::into).collect(),
            );
        }
    }

    fn add_hooks(&mut self, file: &Path, names: &str) {
        let settings = read(file);
        if settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false {
            return;
        }
        for (event, groups) in entries(&settings["hooks"]) {
            let mut groups = groups.as_array().cloned().unwrap_or_default();
            for handler in groups.iter_mut().filter_map(|group| group.get_mut("hooks")?.as_array_mut()).flatten() {
                handler.as_object_mut().map(|fields| fields.insert("names".into(), names.into()));
            }
            groups.retain(|group| {
                let hooks = WrittenHooks::read(Object::from_iter([(event.clone(), json!([group]))]));
                hooks.check().is_ok() && !hooks.describe().is_empty() && !holds_a_secret(&group.to_string())
            });
            self.add_to_list(FoundKind::Hooks, file, &event, ["hooks", &event], groups);
        }
    }

    /// They arrive switched off, as any plugin does.
    fn add_plugins(&mut self, file: &Path) {
        for (name, installs) in entries(&read(file)["plugins"]) {
            let path =
                installs.get(0).unwrap_or(&installs)["installPath"].as_str().filter(|path| Path::new(path).is_dir());
            let saved = self.settings["plugins"].as_array().into_iter().flatten();
            if let Some(path) = path.filter(|path| !saved.into_iter().any(|plugin| plugin["path"] == *path)) {
                let (keys, items) = (vec!["plugins".into()], vec![json!({ "path": path, "disabled": true })]);
                self.add(FoundKind::Plugin, file, &name, path.into(), Saving::Add { keys, items });
            }
        }
    }

    fn add_to_list(&mut self, kind: FoundKind, file: &Path, name: &str, keys: [&str; 2], mut items: Vec<Value>) {
        let keys = Vec::from(keys.map(String::from));
        items.retain(|item| !self.saved(&keys).as_array().is_some_and(|saved| saved.contains(item)));
        if !items.is_empty() {
            let text = texts(Some(items.clone().into())).join("\n");
            self.add(kind, file, name, text, Saving::Add { keys, items });
        }
    }

    fn add(&mut self, kind: FoundKind, file: &Path, name: &str, text: String, saving: Saving) -> &mut TakeOver {
        let path = file.display().to_string();
        let id = content_hash(json!([path, name, text]).to_string().as_bytes());
        &mut self.all.push_mut((TakeOver { id, kind, path, name: name.into(), text, variables: Vec::new() }, saving)).0
    }

    fn saved(&self, keys: &[String]) -> &Value {
        keys.iter().fold(self.settings, |value, key| &value[key])
    }
}

fn switched_off(mut servers: Object, names: &[String]) -> Object {
    for (_, entry) in servers.iter_mut().filter(|(name, entry)| names.contains(name) && entry.is_object()) {
        entry["disabled"] = true.into();
    }
    servers
}

/// Null for a file that is missing, or that its own agent could not read either.
fn read(file: &Path) -> Value {
    read_object(file).map(Value::from).unwrap_or_default()
}

fn entries(value: &Value) -> Object {
    value.as_object().cloned().unwrap_or_default()
}
