//! A workspace in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::{Content, Draft, Edit, FileChange, FileSystemService, PatchAction, Range, parse_patch};
use tempfile::TempDir;

pub const ALL: Range = Range { first_line: 1, column: 1, max_lines: 10_000, max_bytes: 1_000_000 };

pub struct Scratch {
    pub files: FileSystemService,
    _folder: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        Self::under(&std::env::temp_dir())
    }

    pub fn under(parent: &Path) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        let [root, home] = ["work", "home"].map(|name| folder.path().join(name));
        [&root, &home].iter().for_each(|path| fs::create_dir(path).unwrap());
        Self { files: FileSystemService::open(&root, &home).unwrap(), _folder: folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.files.root().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn draft(&self, name: &str, encoding: Option<&str>) -> Draft {
        self.files.draft(self.files.writable(name).unwrap(), encoding).unwrap()
    }

    pub fn plan(&self, name: &str, encoding: Option<&str>, edits: &[Edit]) -> Result<FileChange> {
        let mut draft = self.draft(name, encoding);
        edits.iter().try_for_each(|edit| draft.edit(edit, false))?;
        draft.finish()
    }

    /// What `edits` make of `text`.
    pub fn edited(&self, text: &str, edits: &[Edit]) -> Result<String> {
        self.edited_as("a", text, edits)
    }

    pub fn edited_as(&self, name: &str, text: &str, edits: &[Edit]) -> Result<String> {
        self.write(name, text);
        Ok(String::from_utf8(self.plan(name, None, edits)?.after.unwrap()).unwrap())
    }

    pub fn content(&self, bytes: impl AsRef<[u8]>) -> Result<Content> {
        self.write("a", bytes);
        Ok(self.files.read(&self.files.readable("a")?, ALL, None, None, &|| false)?.content)
    }
}

pub fn number_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

pub fn hunks(body: &str) -> Result<Vec<Edit>> {
    let sections = parse_patch(&format!("*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch"))?;
    let hunks = sections.into_iter().flat_map(|section| match section.action {
        PatchAction::Update { hunks, .. } => hunks,
        _ => Vec::new(),
    });
    Ok(hunks.collect())
}
