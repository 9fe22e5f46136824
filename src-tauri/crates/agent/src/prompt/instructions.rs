//! `AGENTS.md` and its kin: where they are looked for, and how they are put to the model.

use std::path::Path;

use belay_base::text::head;
use belay_workspace::{FileSystemService, content_hash, decode, is_secret, slashed};

/// In each folder, the first of these that exists counts.
const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".clinerules"];
const MAX_FILE_BYTES: u64 = 1_000_000;

pub(crate) struct Instructions {
    /// Relative in the workspace, absolute elsewhere.
    pub path: String,
    pub text: String,
}

impl Instructions {
    /// The user's own, and those from the repository's root down to the workspace.
    pub fn standing(files: &FileSystemService, home: &Path) -> Vec<Self> {
        let root = files.root();
        let top = files.repository_root().unwrap_or(root);
        let mut above: Vec<_> = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        above.reverse();
        let own = Self::outside(home, None);
        let above = above.into_iter().filter_map(|folder| Self::outside(folder, Some(top)));
        own.into_iter().chain(above).chain(Self::in_folder(files, Path::new(""))).collect()
    }

    /// `folder` is relative to the workspace.
    pub fn in_folder(files: &FileSystemService, folder: &Path) -> Option<Self> {
        let read = |path: &str| {
            let place = files.readable(path).ok().filter(|place| !place.names().iter().any(|name| is_secret(name)))?;
            files.text_at(&place).ok()
        };
        let present =
            NAMES.iter().map(|name| slashed(&folder.join(name))).filter(|path| files.root().join(path).exists());
        present.into_iter().find_map(|path| {
            // Cline's rules may be a folder of files.
            let parts = || {
                Some(
                    files
                        .list(&path, Some("*.md"))
                        .ok()?
                        .iter()
                        .filter_map(|file| read(&file.path))
                        .collect::<Vec<_>>(),
                )
            };
            let text =
                read(&path).or_else(|| parts().filter(|parts| !parts.is_empty()).map(|parts| parts.join("\n\n")))?;
            Some(Self { path, text })
        })
    }

    /// A repository's link must not lead out of it, or to a secret: the file is sent unasked.
    fn outside(folder: &Path, within: Option<&Path>) -> Option<Self> {
        NAMES.iter().map(|name| folder.join(name)).find_map(|path| {
            let real =
                belay_workspace::real_path(&path).ok().filter(|real| within.is_none_or(|top| real.starts_with(top)))?;
            real.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES && !is_secret(&real))?;
            Some(Self { path: path.display().to_string(), text: decode(&std::fs::read(real).ok()?).into() })
        })
    }

    pub fn hash(&self) -> String {
        content_hash(self.text.as_bytes())
    }

    /// The bytes that instructions may take at a time: about a tenth of the window.
    pub fn room(window: u64) -> usize {
        (window as usize / 10).saturating_mul(4)
    }

    pub fn quoted(&self, max_bytes: usize) -> String {
        let text = self.text.replace("\r\n", "\n");
        let rest = if text.len() > max_bytes { "\n(Cut here. Read the file for the rest.)" } else { "" };
        format!("The user's instructions in {:?}\n{}{rest}\n", self.path, head(&text, max_bytes).trim())
    }
}
