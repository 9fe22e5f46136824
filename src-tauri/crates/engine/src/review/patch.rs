//! A chat's changes as a patch that `git apply` takes. It holds the files' own bytes, whatever their encoding.

use std::fs;
use std::path::Path;

use belay_base::{Result, blocking};
use belay_workspace::{Replacement, replacements};

use super::Pair;
use crate::{Chat, Span};

const CONTEXT_LINES: usize = 3;

struct Patch<'a> {
    bytes: Vec<u8>,
    /// Git reads a patch's paths from the repository's root, wherever it is run.
    prefix: &'a str,
}

impl Chat {
    /// The user's own edits are on both sides. Also gives the files that are left out, since the journal lacks a side.
    pub async fn patch(&self, span: Span) -> Result<(Vec<u8>, Vec<String>)> {
        let (workspace, pairs) = (self.workspace().await?, self.pairs(span).await?);
        let prefix = workspace.git().map(|git| git.prefix).unwrap_or_default();
        blocking(move || {
            let (mut patch, mut left_out) = (Patch { bytes: Vec::new(), prefix: &prefix }, Vec::new());
            let (moves, files): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.is_moved_whole());
            let before_moves = |path: &str| {
                let moved = |pair: &&Pair| {
                    Some(Path::new(pair.old_path()).join(Path::new(path).strip_prefix(&pair.file.path).ok()?))
                };
                moves.iter().find_map(moved).map_or(path.into(), |path| belay_workspace::slashed(&path))
            };
            for path in moves.iter().flat_map(|pair| files_in(workspace.path(), pair.file.path.clone())) {
                if files.iter().all(|pair| pair.file.path != path) {
                    patch.start(&before_moves(&path), &path);
                }
            }
            for pair in files {
                match &pair.whole {
                    Some(sides) => patch.add(&before_moves(&pair.file.path), pair, sides),
                    None => left_out.push(pair.file.path.clone()),
                }
            }
            Ok((patch.bytes, left_out))
        })
        .await
    }
}

impl Patch<'_> {
    fn add(&mut self, old_path: &str, pair: &Pair, [old, new]: &[Option<Vec<u8>>; 2]) {
        let (path, [old_mode, new_mode]) = (pair.file.path.as_str(), pair.modes);
        match (old.as_deref().zip(old_mode), new.as_deref().zip(new_mode)) {
            (old, new) if old == new => {}
            // A file that became a link, or the reverse, is two changes to git.
            (Some(old), Some(new)) if (old.1 ^ new.1) & !0o777 != 0 => {
                self.change(old_path, old_path, Some(old), None);
                self.change(path, path, None, Some(new));
            }
            (old, None) => self.change(old_path, old_path, old, None),
            (None, new) => self.change(path, path, None, new),
            (old, new) => self.change(old_path, path, old, new),
        }
    }

    fn start(&mut self, old_path: &str, path: &str) {
        self.line(format!("diff --git {} {}", self.name("a/", old_path), self.name("b/", path)));
        if old_path != path {
            self.line(format!("rename from {}\nrename to {}", self.name("", old_path), self.name("", path)));
        }
    }

    fn change(&mut self, old_path: &str, path: &str, old: Option<(&[u8], u32)>, new: Option<(&[u8], u32)>) {
        self.start(old_path, path);
        match (old, new) {
            (None, Some((_, mode))) => self.line(format!("new file mode {mode:o}")),
            (Some((_, mode)), None) => self.line(format!("deleted file mode {mode:o}")),
            (Some((_, old)), Some((_, new))) if old != new => self.line(format!("old mode {old:o}\nnew mode {new:o}")),
            _ => {}
        }
        let name = |side: Option<_>, mark, path| side.map_or("/dev/null".into(), |_| self.name(mark, path));
        let names = format!("--- {}\n+++ {}", name(old, "a/", old_path), name(new, "b/", path));
        let [old, new] = [old, new].map(|side| side.map_or(&[][..], |(bytes, _)| bytes));
        let [old, new]: [Vec<_>; 2] = [old, new].map(|bytes| bytes.split_inclusive(|byte| *byte == b'\n').collect());
        let changes = replacements(&old, &new);
        if !changes.is_empty() {
            self.line(names);
        }
        for hunk in changes.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT_LINES) {
            self.hunk(&old, &new, hunk);
        }
    }

    fn hunk(&mut self, old: &[&[u8]], new: &[&[u8]], changes: &[Replacement]) {
        let (first, last) = (&changes[0], &changes[changes.len() - 1]);
        let (above, below) = (first.old.start.min(CONTEXT_LINES), (old.len() - last.old.end).min(CONTEXT_LINES));
        let range = |start: usize, end: usize| {
            let count = end + below - (start - above);
            format!("{},{count}", start - above + usize::from(count > 0))
        };
        self.line(format!("@@ -{} +{} @@", range(first.old.start, last.old.end), range(first.new.start, last.new.end)));
        let mut done = first.old.start - above;
        for change in changes {
            self.lines(b' ', &old[done..change.old.start]);
            self.lines(b'-', &old[change.old.clone()]);
            self.lines(b'+', &new[change.new.clone()]);
            done = change.old.end;
        }
        self.lines(b' ', &old[done..done + below]);
    }

    fn lines(&mut self, sign: u8, lines: &[&[u8]]) {
        for line in lines {
            self.bytes.push(sign);
            self.bytes.extend(*line);
            if !line.ends_with(b"\n") {
                self.line("\n\\ No newline at end of file".into());
            }
        }
    }

    fn line(&mut self, text: String) {
        self.bytes.extend(text.into_bytes());
        self.bytes.push(b'\n');
    }

    fn name(&self, mark: &str, path: &str) -> String {
        let name = format!("{mark}{}{path}", self.prefix);
        let needs_escape = |letter: char| letter.is_ascii_control() || matches!(letter, '"' | '\\');
        if !name.contains(needs_escape) && !name.contains(' ') {
            return name;
        }
        let escaped =
            |letter: char| if needs_escape(letter) { format!("\\{:03o}", letter as u32) } else { letter.into() };
        format!("\"{}\"", name.chars().map(escaped).collect::<String>())
    }
}

fn files_in(root: &Path, path: String) -> Vec<String> {
    if root.join(&path).is_symlink() || !root.join(&path).is_dir() {
        return vec![path];
    }
    let entries = fs::read_dir(root.join(&path)).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        entries.flat_map(|entry| files_in(root, format!("{path}/{}", entry.file_name().display()))).collect();
    all.sort();
    all
}
