//! The parts of a folder's own configuration, each of which is trusted by its content.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use belay_agent::instructions::pages_in;
use belay_base::{Error, ErrorCode, Notice, Result};
use belay_tools::Seal;
use belay_workspace::{FileSystemService, content_hash, decode, slashed};

use super::found::FoundKind;
use crate::dialects::{
    has_script_ending, read_claude_settings, read_gemini_settings, read_servers, server_notes, translate_rules,
};
use crate::settings::{Local, parse};

const MAX_ENTRIES: usize = 1_000;
const MAX_BYTES: usize = 20_000_000;

pub(super) struct Part {
    /// A file, or a folder with all that is in it.
    pub name: &'static str,
    /// The file that says what runs.
    pub file: &'static str,
    pub kind: FoundKind,
    /// The scripts in this folder, and at any depth in its `hooks` and `scripts`, belong to the part too.
    scripts: Option<&'static str>,
    /// It gets the file, its text and the workspace's folder.
    pub read: fn(&Path, &str, &Path, &mut Vec<Notice>) -> Result<Local>,
}

pub(super) const BELAYS: Part =
    Part { name: ".belay", file: ".belay/settings.json", kind: FoundKind::Settings, scripts: None, read: read_belays };
/// From broad to narrow.
pub(super) const OTHERS: [Part; 6] = [
    Part::servers(".vscode/mcp.json"),
    Part::servers(".cursor/mcp.json"),
    Part { scripts: Some(".gemini"), read: read_gemini_settings, ..Part::claudes(".gemini/settings.json") },
    Part::servers(".mcp.json"),
    Part::claudes(".claude/settings.json"),
    Part::claudes(".claude/settings.local.json"),
];

/// The files of one part. Each is read once, so what is parsed is what was fingerprinted.
pub(super) struct OwnFiles {
    part: &'static Part,
    pub all: BTreeMap<String, Vec<u8>>,
}

impl Part {
    const fn servers(name: &'static str) -> Self {
        Self { name, file: name, kind: FoundKind::Servers, scripts: None, read: read_servers }
    }

    const fn claudes(name: &'static str) -> Self {
        Self { name, file: name, kind: FoundKind::Settings, scripts: Some(".claude"), read: read_claude_settings }
    }

    /// `root` is the checkout's folder.
    pub fn parse(
        &self,
        files: &FileSystemService,
        bytes: &[u8],
        root: &Path,
        notes: &mut Vec<Notice>,
    ) -> Result<Local> {
        (self.read)(&files.root().join(self.file), &decode(bytes), root, notes)
    }

    /// Hooks keep their logs and state beside their scripts, and writing those must not end the trust.
    fn scripts(&self, files: &FileSystemService) -> Result<Vec<String>> {
        let Some(folder) = self.scripts.map(|name| files.root().join(name)) else { return Ok(Vec::new()) };
        let holds_scripts = |inner: &Path| ["hooks", "scripts"].iter().any(|name| inner.starts_with(folder.join(name)));
        let paths = pages_in(&folder, |inner| {
            !holds_scripts(inner) || inner.ends_with("__pycache__") || inner.ends_with("venv")
        });
        let paths = paths.map_err(|note| Error::new(ErrorCode::LimitReached, note.to_string()))?;
        let names = paths
            .iter()
            .filter(|path| path.is_file())
            .filter_map(|path| Some(slashed(path.strip_prefix(files.root()).ok()?)));
        let is_script = |name: &String| match Path::new(name).extension() {
            Some(_) => has_script_ending(Path::new(name)),
            None => files.read_bytes(name).is_ok_and(|bytes| bytes.starts_with(b"#!")),
        };
        // One that a link leads out of the workspace to is beyond the model's reach.
        Ok(names.filter(is_script).filter(|name| files.resolve(name).is_ok()).collect())
    }
}

fn read_belays(file: &Path, text: &str, root: &Path, notes: &mut Vec<Notice>) -> Result<Local> {
    Ok(with_notes(parse(file, text)?, root, notes))
}

/// For settings in Belay's own format, which may hold what was written for another agent.
pub(super) fn with_notes(local: Local, root: &Path, notes: &mut Vec<Notice>) -> Local {
    notes.extend(local.hooks.notes().into_iter().chain(server_notes(&local.mcp_servers)));
    translate_rules(local, root, notes)
}

impl OwnFiles {
    pub fn read(files: &FileSystemService, part: &'static Part) -> Result<Self> {
        let mut waiting = part.scripts(files)?;
        waiting.extend(files.root().join(part.name).exists().then(|| part.name.to_owned()));
        let (mut own, mut entries, mut bytes) = (BTreeMap::new(), 0, 0);
        while let Some(path) = waiting.pop() {
            entries += 1;
            if entries + waiting.len() > MAX_ENTRIES || bytes > MAX_BYTES {
                return Err(Error::new(
                    ErrorCode::LimitReached,
                    format!(
                        "{} holds over 1,000 entries or 20 MB. Move some out of it.",
                        part.scripts.unwrap_or(part.name)
                    ),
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
        Ok(Self { part, all: own })
    }

    pub fn fingerprint(&self) -> String {
        let listing: String =
            self.all.iter().map(|(path, content)| format!("{path:?} {}\n", content_hash(content))).collect();
        content_hash(listing.as_bytes())
    }

    pub fn is_among(&self, trusted: Option<&str>) -> bool {
        let own = self.fingerprint();
        trusted.is_some_and(|all| all.split(' ').any(|one| one == own))
    }

    /// Commands run in the checkout, so there they must find the very scripts that were trusted.
    pub fn has_its_scripts_in(&self, checkout: &FileSystemService) -> bool {
        Self::read(checkout, self.part).is_ok_and(|other| other.scripts().eq(self.scripts()))
    }

    pub fn scripts(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.all.iter().filter(|(path, _)| *path != self.part.file && !path.ends_with(".md"))
    }

    /// Lets the hooks and tool commands of `local` run only while the files stay as they are.
    pub fn seal(&self, local: &mut Local, files: &Arc<FileSystemService>, checkout: &Arc<FileSystemService>) {
        let (part, files, checkout) = (self.part, files.clone(), checkout.clone());
        let current = Arc::new(move || {
            let now = Self::read(&files, part)?;
            if !Arc::ptr_eq(&files, &checkout) && !now.has_its_scripts_in(&checkout) {
                let message = format!(
                    "The scripts in this checkout's {} are not the project's, so its commands do not run. \
                     The user has to make them the same.",
                    part.scripts.unwrap_or(part.name)
                );
                return Err(Error::new(ErrorCode::Denied, message));
            }
            Ok(now.fingerprint())
        });
        let seal = Seal { fingerprint: self.fingerprint(), current };
        local.hooks.seal(&seal);
        local.tools.seal = Some(seal);
    }

    pub fn parse(&self, files: &FileSystemService, root: &Path, notes: &mut Vec<Notice>) -> Result<Local> {
        self.part.parse(files, self.all.get(self.part.file).map_or(&[], Vec::as_slice), root, notes)
    }
}
