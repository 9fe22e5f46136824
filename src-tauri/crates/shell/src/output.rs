//! A command's output, of any size, in bounded memory.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use belay_base::text;

/// Memory holds this much of the start, and between once and twice as much of the end.
const KEPT_BYTES: usize = 128 * 1024;
const SPILL_BYTES: u64 = 20_000_000;
/// For one workspace. The oldest go first.
const SPILL_FILES: usize = 20;

/// Where long output of commands in the workspace `root` is saved. The model may read there.
pub fn spill_folder(home: &Path, root: &Path) -> PathBuf {
    let name = belay_workspace::content_hash(root.as_os_str().as_encoded_bytes());
    belay_workspace::real_path(home).unwrap_or(home.into()).join("output").join(text::head(&name, 12))
}

pub(crate) struct Output {
    total: u64,
    recent: Vec<u8>,
    /// The start of what has not been taken.
    untaken: Vec<u8>,
    taken: u64,
    /// Where a search starts.
    searched: u64,
    spill: Spill,
}

enum Spill {
    /// All output is still in `recent`.
    NotYet(PathBuf),
    Open(PathBuf, File),
    Failed,
}

impl Output {
    pub fn new(spill_folder: &Path) -> Self {
        let spill = Spill::NotYet(spill_folder.join(format!("{}.log", belay_base::new_id())));
        Self { total: 0, recent: Vec::new(), untaken: Vec::new(), taken: 0, searched: 0, spill }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if self.recent.len() > 2 * KEPT_BYTES {
            self.start_spill();
            self.recent.drain(..self.recent.len() - KEPT_BYTES);
        }
        let room = SPILL_BYTES.saturating_sub(self.total) as usize;
        if let Spill::Open(_, file) = &mut self.spill
            && file.write_all(first(bytes, room)).is_err()
        {
            self.spill = Spill::Failed;
        }
        self.untaken.extend_from_slice(first(bytes, KEPT_BYTES - self.untaken.len()));
        self.recent.extend_from_slice(bytes);
        self.total += bytes.len() as u64;
    }

    fn start_spill(&mut self) {
        if let Spill::NotYet(path) = &self.spill {
            self.spill = create(path, &self.recent).map_or(Spill::Failed, |file| Spill::Open(path.clone(), file));
        }
    }

    pub fn taken(&self) -> u64 {
        self.taken
    }

    /// What came after `position`, which moves on. Of more than `max_bytes`, only the end.
    pub fn since(&self, position: &mut u64, max_bytes: usize) -> String {
        let count = usize::try_from(self.total - *position).unwrap_or(usize::MAX);
        let new = if count > max_bytes { whole_end(&self.recent, max_bytes) } else { last(&self.recent, count) };
        let whole = without_half_character(new);
        *position = self.total - (new.len() - whole.len()) as u64;
        format!("{}{}", if count > max_bytes { "…\n" } else { "" }, decode(whole))
    }

    /// What has been taken so far is old to later searches.
    pub fn move_on(&mut self) {
        self.searched = self.taken;
    }

    /// It starts after the last find or input, since a job has often printed the text by the time it is awaited.
    pub fn search(&self, wanted: &str) -> Search {
        Search { wanted: wanted.into(), position: self.searched, carried: String::new() }
    }

    /// What came since the last take, as plain text of at most about `max_bytes`.
    pub fn take(&mut self, max_bytes: usize) -> String {
        let (start, count) = (std::mem::take(&mut self.untaken), self.total - self.taken);
        self.taken = self.total;
        let head = plain(&decode(if count > start.len() as u64 { without_half_character(&start) } else { &start }));
        if count == start.len() as u64 && head.len() <= max_bytes {
            return head;
        }
        self.start_spill();
        let rest = match &self.spill {
            Spill::Open(path, _) if self.total > SPILL_BYTES => format!("The first 20 MB are in {}", path.display()),
            Spill::Open(path, _) => format!("All of it is in {}", path.display()),
            _ => "It could not be saved".into(),
        };
        let gap = format!("\n[The middle of {count} bytes is left out. {rest}]\n");
        let room = max_bytes.saturating_sub(gap.len());
        let unseen = usize::try_from(count - count.min(room as u64 / 3)).unwrap_or(usize::MAX);
        let tail = plain(&decode(whole_end(&self.recent, unseen.min(KEPT_BYTES))));
        // Errors and summaries come last, so the end gets more room.
        let (head, tail) = (text::head(&head, room / 3), text::tail(&tail, room - room / 3));
        let head = head.rsplit_once('\n').filter(|(_, cut)| cut.len() < 500).map_or(head, |(lines, _)| lines);
        let tail = tail.split_once('\n').filter(|(cut, _)| cut.len() < 500).map_or(tail, |(_, lines)| lines);
        [head, &gap, tail].concat()
    }
}

pub(crate) struct Search {
    wanted: String,
    position: u64,
    /// The end of the last piece, in which the text may begin.
    carried: String,
}

impl Search {
    pub fn finds(&mut self, output: &Output) -> bool {
        let text = std::mem::take(&mut self.carried) + &output.since(&mut self.position, 2 * KEPT_BYTES);
        self.carried = text::tail(&text, self.wanted.len() + 200).into();
        plain(&text).contains(&self.wanted) || text.contains(&self.wanted)
    }
}

fn create(path: &Path, so_far: &[u8]) -> io::Result<File> {
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    let mut older: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.path()).collect();
    older.sort();
    for old in older.iter().rev().skip(SPILL_FILES - 1) {
        // Another process may have been first.
        let _ = fs::remove_file(old);
    }
    let mut file = File::create(path)?;
    file.write_all(so_far).map(|()| file)
}

fn first(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[..count.min(bytes.len())]
}

fn last(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}

/// The last `count` bytes, without the rest of a character that was cut.
fn whole_end(bytes: &[u8], count: usize) -> &[u8] {
    let end = last(bytes, count);
    &end[end.iter().take(3).take_while(|byte| **byte & 0xC0 == 0x80).count()..]
}

fn without_half_character(bytes: &[u8]) -> &[u8] {
    match std::str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => first(bytes, error.valid_up_to()),
        _ => bytes,
    }
}

fn decode(bytes: &[u8]) -> String {
    std::str::from_utf8(bytes).map_or_else(|_| belay_workspace::decode(bytes).into(), Into::into)
}

/// What a terminal would be left showing: no escapes, and only the last state of a progress bar.
fn plain(coloured: &str) -> String {
    let (mut text, mut characters) = (String::new(), coloured.chars().peekable());
    let (mut line_start, mut returned) = (0, false);
    while let Some(character) = characters.next() {
        match character {
            '\x1b' => match characters.next() {
                Some('[') => drop(characters.find(|next| ('@'..='~').contains(next))),
                Some(']') => while characters.next_if(|next| !matches!(next, '\x07' | '\x1b' | '\n')).is_some() {},
                Some('(' | ')') => drop(characters.next()),
                _ => {}
            },
            '\r' => returned = true,
            '\n' => {
                text.push('\n');
                (line_start, returned) = (text.len(), false);
            }
            _ if character.is_control() && character != '\t' => {}
            _ => {
                if std::mem::take(&mut returned) {
                    text.truncate(line_start);
                }
                text.push(character);
            }
        }
    }
    text
}
