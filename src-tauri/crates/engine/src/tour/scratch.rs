//! The tour's folder. A note in the home names it, so that a later start finds one that a kill left.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};

use belay_base::{Error, Result, new_id};
use belay_storage::Lock;

const NOTES: &str = "tours";
const PREFIX: &str = "belay-tour-";
const PROJECT_NAME: &str = "invoicer";
const PROJECT: [(&str, &str); 3] = [
    ("README.md", "# Invoicer\n\nA sample project for Belay's tour. It is removed when the tour ends.\n"),
    ("invoice.py", include_str!("invoice.py")),
    ("old-prices.csv", "item,price\nrope,89.00\nhelmet,54.50\nchalk,3.20\n"),
];

pub(crate) struct Scratch {
    pub root: PathBuf,
    /// Holds `root`.
    folder: PathBuf,
    note: PathBuf,
    /// Shows that its process lives.
    lock: Lock,
}

impl Scratch {
    pub(super) fn lay_out(home: &Path) -> Result<Self> {
        let failed = |error| Error::io("The tour's scratch folder", &error);
        let note = home.join(NOTES).join(new_id());
        let temp = dunce::canonicalize(std::env::temp_dir()).map_err(failed)?;
        let scratch = Self::take(note, &temp)?.ok_or_else(|| Error::internal("a new tour's lock is taken"))?;
        fs::write(&scratch.note, temp.to_string_lossy().as_bytes()).and_then(|()| scratch.fill()).map_err(failed)?;
        Ok(scratch)
    }

    pub(super) fn left_in(home: &Path) -> Vec<Self> {
        let entries = home.join(NOTES).read_dir().into_iter().flatten().flatten();
        let notes = entries.map(|entry| entry.path()).filter(|path| path.extension().is_none());
        let take = |note: PathBuf| {
            let temp = fs::read_to_string(&note).ok()?;
            Self::take(note, temp.as_ref()).ok()?
        };
        notes.filter_map(take).collect()
    }

    pub(super) fn remove(self) -> Result<()> {
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(self.folder.display(), &error)),
            _ => {
                drop(self.lock);
                let _ = fs::remove_file(self.note.with_extension("lock"));
                fs::remove_file(&self.note).map_err(|error| Error::io(self.note.display(), &error))
            }
        }
    }

    /// None while another process has it. The folder's name is the note's, so no other folder is ever removed.
    fn take(note: PathBuf, temp: &Path) -> Result<Option<Self>> {
        let folder = temp.join(format!("{PREFIX}{}", note.file_name().unwrap_or_default().display()));
        let lock = Lock::try_take(&note.with_extension("lock"))?;
        Ok(lock.map(|lock| Self { root: folder.join(PROJECT_NAME), folder, note, lock }))
    }

    fn fill(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(false).create(&self.folder)?;
        fs::create_dir(&self.root)?;
        PROJECT.iter().try_for_each(|(name, text)| fs::write(self.root.join(name), text))
    }
}
