//! A folder's own configuration, which is inert until the user has seen and trusted exactly this content.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Notice, Result};
use belay_tools::Seal;
use belay_workspace::{FileSystemService, content_hash, decode};
use serde::Serialize;
use ts_rs::TS;

use crate::Workspace;
use crate::engine::project_at;
use crate::settings::{Local, McpFile, Settings, parse};

const FOLDER: &str = ".belay";
const SETTINGS: &str = ".belay/settings.json";
const SERVERS: &str = ".mcp.json";
const MAX_ENTRIES: usize = 1_000;
const MAX_BYTES: usize = 20_000_000;

/// A workspace's `.belay` and `.mcp.json`, as they are now.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Trust {
    /// Names this content, for [`Workspace::set_trusted`].
    pub fingerprint: String,
    pub trusted: bool,
    /// The user trusted an earlier content.
    pub changed: bool,
    /// The parts that are off, and those that are still trusted and so run: `.belay`, `.mcp.json`, both or none.
    pub off: Vec<String>,
    pub on: Vec<String>,
    pub files: Vec<String>,
    pub effects: Vec<Effect>,
    /// Why the files can't be read, and so can't be trusted.
    pub problem: Option<Error>,
}

/// One thing that a configuration would run or allow.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "TrustEffect")]
#[non_exhaustive]
pub struct Effect {
    pub kind: EffectKind,
    /// A server's name, a hook's event and matcher, or a setting's key.
    pub name: String,
    /// The command line, address, rule or path.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TrustEffectKind")]
#[non_exhaustive]
pub enum EffectKind {
    Server,
    Hook,
    ToolCommand,
    Rule,
    Directory,
}

/// `.belay` or `.mcp.json`. Each file is read once, so what is parsed is what was fingerprinted.
struct OwnFiles(BTreeMap<String, Vec<u8>>);

impl Workspace {
    /// None if the folder has no configuration of its own.
    pub fn trust(&self) -> Result<Option<Trust>> {
        let saved = self.engine.0.settings.read()?.only_in(self.project()).trusted;
        let files = self.project_files()?;
        let (mut fingerprints, mut paths, mut local) = (Vec::new(), Vec::new(), Ok(Local::default()));
        let (mut on, mut off) = (Vec::new(), Vec::new());
        for part in [SERVERS, FOLDER] {
            let parsed = match OwnFiles::read(&files, part) {
                Ok(own) if own.0.is_empty() => continue,
                Ok(own) => {
                    let is_on = self.engine.0.trusts_all || own.is_among(saved.as_deref());
                    if is_on { &mut on } else { &mut off }.push(part.to_owned());
                    fingerprints.push(own.fingerprint());
                    paths.extend(own.0.keys().cloned());
                    own.parse(&files)
                }
                Err(error) => {
                    off.push(part.to_owned());
                    Err(error)
                }
            };
            local = local.and_then(|broader| Ok(broader.and(parsed?)));
        }
        paths.sort();
        let trusted = off.is_empty() || self.engine.0.trusts_all;
        Ok((!paths.is_empty() || local.is_err()).then(|| Trust {
            fingerprint: fingerprints.join(" "),
            trusted,
            changed: !trusted && saved.is_some(),
            off,
            on,
            files: paths,
            effects: local.as_ref().map(effects).unwrap_or_default(),
            problem: local.err(),
        }))
    }

    /// Trusts the content that has this fingerprint, or with None no longer any.
    pub fn set_trusted(&self, fingerprint: Option<&str>) -> Result<()> {
        if let Some(shown) = fingerprint {
            let now = self.trust()?.filter(|now| now.fingerprint == shown).ok_or_else(|| {
                Error::new(ErrorCode::StaleFile, "The folder's configuration has just changed. Look at it again.")
            })?;
            now.problem.map_or(Ok(()), Err)?;
        }
        let project = self.project();
        self.engine.edit_settings(|edit| edit.set(&["workspaces", project, "trusted"], fingerprint))
    }

    /// What holds of the project's own configuration, and whether the checkout's `.belay` is trusted. Each of the two
    /// parts stands alone: otherwise a command could switch the folder's hooks off by creating `.mcp.json`.
    pub(crate) fn own_configuration(&self, settings: &Settings, notices: &mut Vec<Notice>) -> Result<(Local, bool)> {
        let (saved, files) = (settings.only_in(self.project()).trusted, self.project_files()?);
        let mut servers = self.trusted_part(&files, SERVERS, saved.as_deref(), notices)?.unwrap_or_default();
        let folder = self.trusted_part(&files, FOLDER, saved.as_deref(), notices)?;
        let is_same_in_checkout = || {
            self.engine.0.trusts_all
                || files.root() == self.path()
                || OwnFiles::read(&self.checkout.files, FOLDER).is_ok_and(|own| own.is_among(saved.as_deref()))
        };
        let is_trusted = folder.is_some() && is_same_in_checkout();
        if !self.has_trusted_scripts(&files, folder.is_some()) {
            let declared = servers.mcp_servers.len();
            servers.mcp_servers.retain(|_, server| !server.describe().contains(FOLDER));
            let notice = Notice::FolderChanged { part: FOLDER.into() };
            if servers.mcp_servers.len() < declared && !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        // A pull that changes the file, or breaks it, must not lift its `deny` rules.
        let folder = match (folder, files.read_bytes(SETTINGS)) {
            (Some(trusted), _) => trusted,
            (None, Ok(bytes)) if saved.is_some() => {
                parse::<Local>(&files.root().join(SETTINGS), &decode(&bytes))?.restrictions()
            }
            (None, _) => Local::default(),
        };
        Ok((servers.and(folder), is_trusted))
    }

    /// Whether the checkout's `.belay` has no script but those that were trusted in the project's.
    fn has_trusted_scripts(&self, project: &FileSystemService, is_project_trusted: bool) -> bool {
        self.engine.0.trusts_all
            || OwnFiles::read(&self.checkout.files, FOLDER).is_ok_and(|own| {
                own.scripts().next().is_none() || (is_project_trusted && own.has_its_scripts_in(project, FOLDER))
            })
    }

    /// The project's folder configures all its checkouts, so none escapes a rule by lacking the file.
    fn project_files(&self) -> Result<Arc<FileSystemService>> {
        if project_at(self.path()) == *self.project() {
            return Ok(self.checkout.files.clone());
        }
        FileSystemService::open(Path::new(&**self.project()), &self.engine.0.home).map(Arc::new)
    }

    /// None unless it is there and trusted.
    fn trusted_part(
        &self,
        files: &Arc<FileSystemService>,
        part: &'static str,
        saved: Option<&str>,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Local>> {
        let notice = match OwnFiles::read(files, part) {
            Ok(own) if own.0.is_empty() => return Ok(None),
            own if self.engine.0.trusts_all => return own?.parse(files).map(Some),
            Ok(own) if own.is_among(saved) => {
                let mut local = own.sealed(files, &self.checkout.files, part)?;
                if !own.has_its_scripts_in(&self.checkout.files, part) {
                    local.mcp_servers.clear();
                    notices.push(Notice::FolderChanged { part: part.into() });
                }
                return Ok(Some(local));
            }
            _ if saved.is_some() => Notice::FolderChanged { part: part.into() },
            _ => Notice::FolderNotTrusted { part: part.into() },
        };
        notices.push(notice);
        Ok(None)
    }
}

impl OwnFiles {
    fn read(files: &FileSystemService, part: &str) -> Result<Self> {
        let mut waiting = Vec::from_iter(files.root().join(part).exists().then(|| part.to_owned()));
        let (mut own, mut entries, mut bytes) = (BTreeMap::new(), 0, 0);
        while let Some(path) = waiting.pop() {
            entries += 1;
            if entries + waiting.len() > MAX_ENTRIES || bytes > MAX_BYTES {
                return Err(Error::new(
                    ErrorCode::LimitReached,
                    format!("{part} holds over 1,000 entries or 20 MB. Move some out of it."),
                ));
            }
            if files.resolve_dir(&path).is_ok() {
                let inside = files.list(&path, None)?.into_iter().filter(|entry| entry.name != ".DS_Store");
                waiting.extend(inside.map(|entry| format!("{path}/{}", entry.name)));
            } else {
                let content = files.read_bytes(&path)?;
                bytes += content.len();
                own.insert(path, content);
            }
        }
        Ok(Self(own))
    }

    fn fingerprint(&self) -> String {
        let listing: String =
            self.0.iter().map(|(path, content)| format!("{path:?} {}\n", content_hash(content))).collect();
        content_hash(listing.as_bytes())
    }

    fn is_among(&self, trusted: Option<&str>) -> bool {
        let own = self.fingerprint();
        trusted.is_some_and(|all| all.split(' ').any(|one| one == own))
    }

    /// Commands run in the checkout, so there they must find the very scripts that were trusted.
    fn has_its_scripts_in(&self, checkout: &FileSystemService, part: &str) -> bool {
        Self::read(checkout, part).is_ok_and(|other| other.scripts().eq(self.scripts()))
    }

    fn scripts(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.0.iter().filter(|(path, _)| ![SETTINGS, SERVERS].contains(&path.as_str()) && !path.ends_with(".md"))
    }

    /// Its hooks and tool commands run only while the files stay as they are.
    fn sealed(
        &self,
        files: &Arc<FileSystemService>,
        checkout: &Arc<FileSystemService>,
        part: &'static str,
    ) -> Result<Local> {
        let (mut local, files, checkout) = (self.parse(files)?, files.clone(), checkout.clone());
        let current = Arc::new(move || {
            let now = Self::read(&files, part)?;
            if !Arc::ptr_eq(&files, &checkout) && !now.has_its_scripts_in(&checkout, part) {
                let message = "The scripts in this checkout's .belay are not the project's, so its commands do not \
                               run. The user has to make them the same.";
                return Err(Error::new(ErrorCode::Denied, message));
            }
            Ok(now.fingerprint())
        });
        let seal = Seal { fingerprint: self.fingerprint(), current };
        local.hooks.seal(&seal);
        local.tools.seal = Some(seal);
        Ok(local)
    }

    fn parse(&self, files: &FileSystemService) -> Result<Local> {
        let text = |path: &str| self.0.get(path).map(|bytes| decode(bytes)).unwrap_or_default();
        let McpFile { mcp_servers } = parse(&files.root().join(SERVERS), &text(SERVERS))?;
        Ok(Local { mcp_servers, ..Local::default() }.and(parse(&files.root().join(SETTINGS), &text(SETTINGS))?))
    }
}

/// All that could run or widen what the model may do. What only restricts is left out.
pub(super) fn effects(local: &Local) -> Vec<Effect> {
    let mut all = Vec::new();
    let mut add = |kind, name: &str, text: String| all.push(Effect { kind, name: name.into(), text });
    local.mcp_servers.iter().for_each(|(name, server)| add(EffectKind::Server, name, server.describe()));
    local.hooks.describe().into_iter().for_each(|(when, command)| add(EffectKind::Hook, &when, command));
    for (key, command) in
        [("discoveryCommand", &local.tools.discovery_command), ("callCommand", &local.tools.call_command)]
    {
        command.iter().for_each(|command| add(EffectKind::ToolCommand, key, command.clone()));
    }
    local.permissions.allow.iter().for_each(|rule| add(EffectKind::Rule, "allow", rule.to_string()));
    if local.permissions.allow_read_only_commands {
        add(EffectKind::Rule, "allowReadOnlyCommands", "true".into());
    }
    for folder in &local.additional_directories {
        add(EffectKind::Directory, if folder.commands_write { "commandsWrite" } else { "read" }, folder.path.clone());
    }
    all
}
