//! A folder's own configuration, which is inert until the user has seen and trusted exactly this content.

use std::path::Path;
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Notice, Result};
use belay_workspace::FileSystemService;
use serde::Serialize;
use ts_rs::TS;

use super::above::restrictions_above;
use super::effects::{Effect, effects};
use super::found::{Findings, FoundKind, FoundState};
use super::own_files::{BELAYS, OTHERS, OwnFiles, Part};
use crate::Workspace;
use crate::engine::project_at;
use crate::settings::{Local, Settings, read_text};

/// A file with a mistake that has one of these may be meant to forbid something.
const GUARD_WORDS: [&str; 6] = ["\"deny\"", "\"ask\"", "PreToolUse", "BeforeTool", "\"exclude\"", "excludeTools"];

/// A workspace's `.belay`, and those files of other agents that run or allow something, as they are now.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Trust {
    /// Names this content, for [`Workspace::set_trusted`].
    pub fingerprint: String,
    pub trusted: bool,
    /// The user trusted an earlier content.
    pub changed: bool,
    /// The parts that are off, and those that are still trusted and so run, such as `.belay` and `.mcp.json`.
    pub off: Vec<String>,
    pub on: Vec<String>,
    pub files: Vec<String>,
    pub effects: Vec<Effect>,
    /// Why the files can't be read, and so can't be trusted.
    pub problem: Option<Error>,
}

/// Another agent's file that Belay could read.
struct OtherPart {
    own: OwnFiles,
    local: Local,
    notes: Vec<Notice>,
}

impl Workspace {
    /// None if the folder has no configuration of its own.
    pub fn trust(&self) -> Result<Option<Trust>> {
        let saved = self.engine.0.settings.read()?.only_in(self.project()).trusted;
        let files = self.project_files()?;
        let (mut fingerprints, mut paths, mut shown) = (Vec::new(), Vec::new(), Ok::<_, Error>(Vec::new()));
        let (mut on, mut off) = (Vec::new(), Vec::new());
        let others = OTHERS.iter().filter_map(|part| Some((part, self.other_part(&files, part)?.ok()?)));
        let others =
            others.filter(|(part, other)| needs_trust(part, &other.local)).map(|(part, other)| (part, Ok(other.own)));
        for (part, own) in others.chain([(&BELAYS, OwnFiles::read(&files, &BELAYS))]) {
            let parsed = match own {
                Ok(own) if own.all.is_empty() => continue,
                Ok(own) => {
                    if self.is_trusted(&own, saved.as_deref()) { &mut on } else { &mut off }.push(part.name.to_owned());
                    fingerprints.push(own.fingerprint());
                    paths.extend(own.all.keys().cloned());
                    own.parse(&files, self.path(), &mut Vec::new())
                }
                Err(error) => {
                    off.push(part.name.to_owned());
                    Err(error)
                }
            };
            // Each is shown whole, also a server that a later part replaces: that part may lose its trust first.
            shown = shown.and_then(|earlier| Ok([earlier, effects(&parsed?)].concat()));
        }
        paths.sort();
        paths.dedup();
        let trusted = off.is_empty() || self.engine.0.trusts_all;
        Ok((!paths.is_empty() || shown.is_err()).then(|| Trust {
            fingerprint: fingerprints.join(" "),
            trusted,
            changed: !trusted && saved.is_some(),
            off,
            on,
            files: paths,
            effects: shown.clone().unwrap_or_default(),
            problem: shown.err(),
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

    /// What holds of the project's own configuration, and whether the checkout's `.belay` is trusted. Each part
    /// stands alone: otherwise a command could switch the folder's hooks off by creating `.mcp.json`.
    pub(crate) fn own_configuration(&self, settings: &Settings, findings: &mut Findings) -> Result<(Local, bool)> {
        let (saved, files) = (settings.only_in(self.project()).trusted, self.project_files()?);
        let mut others = restrictions_above(&files, findings);
        for part in &OTHERS {
            others = others.and(self.what_holds_of(&files, part, saved.as_deref(), findings)?);
        }
        let folder = self.trusted_folder(&files, saved.as_deref(), findings)?;
        let is_same_in_checkout = || {
            files.root() == self.path()
                || OwnFiles::read(&self.checkout.files, &BELAYS)
                    .is_ok_and(|own| self.is_trusted(&own, saved.as_deref()))
        };
        let is_trusted = folder.is_some() && is_same_in_checkout();
        if !self.has_trusted_scripts(&files, folder.is_some()) {
            let declared = others.mcp_servers.len();
            others.mcp_servers.retain(|_, server| !server.describe().contains(BELAYS.name));
            let notice = Notice::FolderChanged { part: BELAYS.name.into() };
            if others.mcp_servers.len() < declared && !findings.notices.contains(&notice) {
                findings.notices.push(notice);
            }
        }
        // A pull that changes the file, or breaks it, must not lift its `deny` rules.
        let folder = match (folder, files.read_bytes(BELAYS.file)) {
            (Some(trusted), _) => trusted,
            (None, Ok(bytes)) if saved.is_some() => {
                BELAYS.parse(&files, &bytes, self.path(), &mut Vec::new())?.restrictions_and_guards()
            }
            (None, _) => Local::default(),
        };
        Ok((others.and(folder), is_trusted))
    }

    pub(crate) fn has_trusted_own_scripts(&self) -> Result<bool> {
        let (saved, files) = (self.settings()?.only_in(self.project()).trusted, self.project_files()?);
        let is_trusted = self.trusted_folder(&files, saved.as_deref(), &mut Findings::default())?.is_some();
        Ok(self.has_trusted_scripts(&files, is_trusted))
    }

    fn is_trusted(&self, own: &OwnFiles, saved: Option<&str>) -> bool {
        self.engine.0.trusts_all || own.is_among(saved)
    }

    /// Whether the checkout's `.belay` has no script but those that were trusted in the project's.
    fn has_trusted_scripts(&self, project: &FileSystemService, is_project_trusted: bool) -> bool {
        self.engine.0.trusts_all
            || OwnFiles::read(&self.checkout.files, &BELAYS).is_ok_and(|own| {
                own.scripts().next().is_none() || (is_project_trusted && own.has_its_scripts_in(project))
            })
    }

    /// The project's folder configures all its checkouts, so none escapes a rule by lacking the file.
    fn project_files(&self) -> Result<Arc<FileSystemService>> {
        if project_at(self.path()) == *self.project() {
            return Ok(self.checkout.files.clone());
        }
        FileSystemService::open(Path::new(&**self.project()), &self.engine.0.home).map(Arc::new)
    }

    /// None if it is not there.
    fn other_part(&self, files: &FileSystemService, part: &'static Part) -> Option<Result<OtherPart>> {
        let read = || {
            let (own, mut notes) = (OwnFiles::read(files, part)?, Vec::new());
            Ok(OtherPart { local: own.parse(files, self.path(), &mut notes)?, own, notes })
        };
        files.root().join(part.file).symlink_metadata().is_ok().then(read)
    }

    /// Its restrictions hold at once, and the rest once it is trusted. Fails if restrictions may be lost in a mistake.
    fn what_holds_of(
        &self,
        files: &Arc<FileSystemService>,
        part: &'static Part,
        saved: Option<&str>,
        findings: &mut Findings,
    ) -> Result<Local> {
        let OtherPart { own, mut local, notes } = match self.other_part(files, part) {
            None => return Ok(Local::default()),
            Some(Ok(other)) => other,
            Some(Err(error)) => {
                findings.add_unreadable(part.name, part.kind, error.message);
                return self.restrictions_despite_a_fault(files, part);
            }
        };
        if self.is_trusted(&own, saved) || !needs_trust(part, &local) {
            self.bind_to_its_files(&own, part, &mut local, files, findings);
            findings.add(part.name, part.kind, FoundState::InUse, notes);
            return Ok(local);
        }
        let local = if saved.is_some() { local.restrictions_and_guards() } else { local.restrictions() };
        let has_rules = !local.permissions.deny.is_empty() || !local.permissions.ask.is_empty();
        let why = if has_rules {
            Notice::OnlyRestrictionsHold { part: part.name.into() }
        } else {
            why_it_is_off(part, saved)
        };
        findings.notices.push(why.clone());
        findings.add(part.name, part.kind, FoundState::WaitsForTrust, [vec![why], notes].concat());
        Ok(local)
    }

    /// The fault may be in its scripts, or in a link that leads out of the workspace, which only trust would refuse.
    fn restrictions_despite_a_fault(&self, files: &FileSystemService, part: &Part) -> Result<Local> {
        let text = read_text(&files.root().join(part.file)).unwrap_or_default();
        match part.parse(files, text.as_bytes(), self.path(), &mut Vec::new()) {
            Ok(local) => Ok(local.restrictions()),
            Err(error) if part.kind == FoundKind::Settings && GUARD_WORDS.iter().any(|word| text.contains(word)) => {
                let message = format!("{} Its rules can't be read, so no turn starts until then.", error.message);
                Err(Error::new(ErrorCode::InvalidSettings, message))
            }
            Err(_) => Ok(Local::default()),
        }
    }

    /// None unless it is there and trusted.
    fn trusted_folder(
        &self,
        files: &Arc<FileSystemService>,
        saved: Option<&str>,
        findings: &mut Findings,
    ) -> Result<Option<Local>> {
        match OwnFiles::read(files, &BELAYS) {
            Ok(own) if own.all.is_empty() => Ok(None),
            Err(error) if self.engine.0.trusts_all => Err(error),
            Ok(own) if self.is_trusted(&own, saved) => {
                let mut notes = Vec::new();
                let mut local = own.parse(files, self.path(), &mut notes)?;
                self.bind_to_its_files(&own, &BELAYS, &mut local, files, findings);
                findings.add(BELAYS.name, BELAYS.kind, FoundState::InUse, notes);
                Ok(Some(local))
            }
            _ => {
                findings.notices.push(why_it_is_off(&BELAYS, saved));
                findings.add(BELAYS.name, BELAYS.kind, FoundState::WaitsForTrust, vec![why_it_is_off(&BELAYS, saved)]);
                Ok(None)
            }
        }
    }

    fn bind_to_its_files(
        &self,
        own: &OwnFiles,
        part: &Part,
        local: &mut Local,
        files: &Arc<FileSystemService>,
        findings: &mut Findings,
    ) {
        if self.engine.0.trusts_all {
            return;
        }
        own.seal(local, files, &self.checkout.files);
        if !Arc::ptr_eq(files, &self.checkout.files) && !own.has_its_scripts_in(&self.checkout.files) {
            local.mcp_servers.clear();
            local.language_servers.clear();
            findings.notices.push(Notice::FolderChanged { part: part.name.into() });
        }
    }
}

fn needs_trust(part: &Part, local: &Local) -> bool {
    part.kind == FoundKind::Servers || !effects(local).is_empty()
}

fn why_it_is_off(part: &Part, saved: Option<&str>) -> Notice {
    let part = part.name.into();
    if saved.is_some() { Notice::FolderChanged { part } } else { Notice::FolderNotTrusted { part } }
}
