//! Whether a running program appends to a file. Only Linux tells.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// So that writing thousands of files does not look at each process for each of them.
const REUSED_FOR: Duration = Duration::from_millis(250);
const APPEND_FLAG: u32 = 0o2000;

/// For each open file, the kernel's pages on its descriptors.
type OpenFiles = HashMap<PathBuf, Vec<PathBuf>>;

#[derive(Default)]
pub(crate) struct Appenders(Mutex<Option<(OpenFiles, Instant)>>);

impl Appenders {
    pub fn has(&self, file: &Path) -> bool {
        let mut last = self.0.lock();
        last.take_if(|(_, at)| at.elapsed() > REUSED_FOR);
        let (open, _) = last.get_or_insert_with(|| (open_files(), Instant::now()));
        open.get(file).into_iter().flatten().any(|page| flags(page).is_some_and(|flags| flags & APPEND_FLAG != 0))
    }
}

fn open_files() -> OpenFiles {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
    let mut open = OpenFiles::new();
    for process in entries(Path::new("/proc")).map(|entry| entry.path()) {
        for descriptor in entries(&process.join("fd")) {
            if let Ok(file) = fs::read_link(descriptor.path()) {
                open.entry(file).or_default().push(process.join("fdinfo").join(descriptor.file_name()));
            }
        }
    }
    open
}

fn flags(page: &Path) -> Option<u32> {
    let text = fs::read_to_string(page).ok()?;
    u32::from_str_radix(text.lines().find_map(|line| line.strip_prefix("flags:"))?.trim(), 8).ok()
}
