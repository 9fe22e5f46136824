//! A real journal on scratch folders.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use belay_journal::{Author, Choices, Journal, Limits, Recording, Selection, UndoOutcome};
use belay_workspace::{Edit, FileSystemService, Footprint};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

pub struct Site {
    pub files: Arc<FileSystemService>,
    pub journal: Arc<Journal>,
    pub chat: &'static str,
    pub turn: String,
    pub folder: PathBuf,
    _scratch: Option<TempDir>,
}

/// Each path's mode, and its bytes or its target.
pub type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Site {
    /// `set_up` is a shell script that fills the workspace.
    pub fn new(set_up: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        ["work", "home"].iter().for_each(|name| fs::create_dir(scratch.path().join(name)).unwrap());
        let site = Self { _scratch: None, ..Self::open(scratch.path()) };
        site.user(set_up);
        Self { _scratch: Some(scratch), ..site }
    }

    /// As another process would.
    pub fn open(folder: &Path) -> Self {
        let files = Arc::new(FileSystemService::open(&folder.join("work"), &folder.join("home")).unwrap());
        let journal = Arc::new(Journal::open(&folder.join("home"), files.clone(), Limits::default()).unwrap());
        Self { files, journal, chat: "chat", turn: "1".into(), folder: folder.into(), _scratch: None }
    }

    pub fn user(&self, script: &str) {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.files.root()).env("HOME", &self.folder);
        for who in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{who}_NAME"), "Test").env(format!("GIT_{who}_EMAIL"), "test@example.com");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn begin(&self, command: &str) -> Recording {
        self.begin_naming(command, &Footprint::default())
    }

    pub fn begin_naming(&self, command: &str, footprint: &Footprint) -> Recording {
        self.journal.begin_command(self.author(), command, footprint, &CancellationToken::new()).unwrap()
    }

    pub fn command(&self, script: &str) -> usize {
        let recording = self.begin(script);
        self.user(script);
        recording.finish().unwrap()
    }

    /// One call that edits these files: each a path, old text and new text. No old text creates the file.
    pub fn edit(&self, edits: &[(&str, &str, &str)]) {
        self.write_edit(edits).finish().unwrap();
    }

    /// The same, up to the moment at which the files are written.
    pub fn write_edit(&self, edits: &[(&str, &str, &str)]) -> Recording {
        let plan = |(path, old, new): &(&str, &str, &str)| {
            let mut draft = self.files.draft(self.files.writable(path).unwrap(), None).unwrap();
            if old.is_empty() { draft.overwrite(new) } else { draft.edit(&Edit::new(old, new, false), true) }.unwrap();
            draft.finish().unwrap()
        };
        let changes: Vec<_> = edits.iter().map(plan).collect();
        let recording = self.journal.begin_edit(self.author(), &changes, &CancellationToken::new()).unwrap();
        self.files.apply(&changes).unwrap();
        recording
    }

    pub fn this_turn(&self) -> Selection {
        self.turns(&[&self.turn])
    }

    pub fn turns(&self, turns: &[&str]) -> Selection {
        Selection { chat_id: self.chat.into(), turn_ids: turns.iter().map(|turn| (*turn).into()).collect() }
    }

    pub fn undo(&self) -> UndoOutcome {
        self.journal.undo(&self.this_turn(), &Choices::default(), None).unwrap()
    }

    pub fn redo(&self) -> UndoOutcome {
        self.journal.redo(self.chat, &Choices::default(), None).unwrap()
    }

    /// Each changed file as `path Kind Undoable`.
    pub fn listed(&self) -> Vec<String> {
        let files = self.journal.changes(&self.this_turn()).unwrap();
        files.iter().map(|file| format!("{} {:?} {:?}", file.path, file.kind, file.undoable)).collect()
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.files.root().join(path)).ok()
    }

    pub fn tree(&self) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), vec![self.files.root().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = path.symlink_metadata().unwrap();
                let content = match metadata.file_type() {
                    kind if kind.is_symlink() => path.read_link().unwrap().into_os_string().into_encoded_bytes(),
                    kind if kind.is_file() => fs::read(&path).unwrap(),
                    _ => Vec::new(),
                };
                tree.insert(
                    path.strip_prefix(self.files.root()).unwrap().into(),
                    (metadata.permissions().mode(), content),
                );
                folders.extend(metadata.is_dir().then_some(path));
            }
        }
        tree
    }

    fn author(&self) -> Author {
        Author::call(&self.chat.into(), &self.turn.as_str().into(), &"call".into())
    }
}

pub fn choose(set: impl FnOnce(&mut Choices)) -> Choices {
    let mut choices = Choices::default();
    set(&mut choices);
    choices
}
