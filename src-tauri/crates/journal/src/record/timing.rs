//! Which of the changes made while one command ran are surely its own, by when and how they were made.
//! The rest could as well be a save, a "Save all", a rename or a `git switch` of the user's.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use belay_workspace::Footprint;

use super::look::is_under;
use crate::state::{Change, State};

/// While a command runs for longer, the user may well go back to their editor.
pub(super) const SHORT_MS: i64 = 3_000;
/// Up to this long, what is written in a command's first or last second is still taken to be its own.
pub(super) const MIDDLING_MS: i64 = 10_000;
const EDGE_MS: i64 = 1_000;
/// A command's first parts, such as a `sed` before the tests, have written what they name by then.
const START_MS: i64 = 2_000;
/// Nobody saves this many files of one kind by hand, at this pace, for half of the time that a command runs.
const SERIES_FILES: usize = 10;
const SERIES_GAP_MS: i64 = 2_000;

pub(super) struct Run<'a> {
    pub command: &'a str,
    pub ran_ms: i64,
    pub footprint: &'a Footprint,
}

/// A change, and for a file that is there how long after the command's start it was last touched.
pub(super) type Timed<'a> = (&'a Change, Option<i64>);

impl Run<'_> {
    pub fn own_paths<'c>(&self, changes: &[Timed<'c>]) -> HashSet<&'c Path> {
        let all = || changes.iter().map(|(change, _)| *change);
        if self.ran_ms <= SHORT_MS {
            return all().map(|change| change.path.as_path()).collect();
        }
        let mut own = self.in_steady_series(changes);
        let named_folders: HashSet<_> =
            all().filter(|change| self.names_new_folder(change)).map(|change| change.path.as_path()).collect();
        let outputs = changes.iter().filter(|(change, _)| self.footprint.outputs.contains(&change.path));
        let outputs: Vec<_> = outputs.filter_map(|(_, at)| *at).collect();
        for (change, at) in changes {
            let is_named = change.moved_from.iter().chain([&change.path]).any(|path| self.names(path));
            if self.footprint.outputs.contains(&change.path)
                || (is_named && at.is_none_or(|at| self.is_time_for_named(at, &outputs)))
            {
                own.insert(&change.path);
            }
            let is_in_named_folder = change.path.ancestors().any(|above| named_folders.contains(above));
            if is_in_named_folder || at.is_some_and(|at| self.is_at_an_edge(at)) {
                own.insert(&change.path);
            }
        }

        // A deletion has no time, but it may belong to a file that has: `a.png` in place of `a.jpg`, or a rename.
        let made: Vec<_> =
            all().filter(|change| change.before == State::Absent && own.contains(change.path.as_path())).collect();
        let stems: HashSet<_> = made.iter().map(|change| change.path.with_extension("")).collect();
        let hashes: HashSet<_> = made.iter().filter_map(|change| change.after.hash()).collect();
        for Change { path, before, .. } in all().filter(|change| change.after == State::Absent) {
            let is_converted = stems.contains(path) || stems.contains(&path.with_extension(""));
            let is_renamed = before.hash().is_some_and(|hash| hashes.contains(hash));
            if self.footprint.is_sweeping || is_converted || is_renamed {
                own.insert(path);
            }
        }
        own
    }

    /// While it still runs: a file that was last touched `at` has come to rest.
    pub fn has_settled(&self, at: i64) -> bool {
        self.ran_ms - at > EDGE_MS
    }

    /// It names the file, and wrote it at its start.
    pub fn is_first_work(&self, path: &Path, at: i64) -> bool {
        self.names(path) && at <= START_MS
    }

    fn names(&self, path: &Path) -> bool {
        is_under(path, &self.footprint.changes)
    }

    /// At the start, at the end, or along with one of the `outputs`, as a manifest is written with its lockfile.
    fn is_time_for_named(&self, at: i64, outputs: &[i64]) -> bool {
        at <= START_MS || self.ran_ms - at <= EDGE_MS || outputs.iter().any(|output| (output - at).abs() <= EDGE_MS)
    }

    fn is_at_an_edge(&self, at: i64) -> bool {
        self.ran_ms <= MIDDLING_MS && !(EDGE_MS..self.ran_ms - EDGE_MS).contains(&at)
    }

    /// As `git clone` and a project's generator do.
    fn names_new_folder(&self, change: &Change) -> bool {
        if change.before != State::Absent || !change.after.is_folder() {
            return false;
        }
        let mut words = self.command.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
        words.any(|word| change.path.file_name() == Some(OsStr::new(word)))
    }

    fn in_steady_series<'c>(&self, changes: &[Timed<'c>]) -> HashSet<&'c Path> {
        let mut by_kind: HashMap<_, Vec<(i64, &Path)>> = HashMap::new();
        for (change, at) in changes {
            if let Some(at) = at {
                let is_new = change.before == State::Absent;
                by_kind.entry((change.path.extension(), is_new)).or_default().push((*at, &change.path));
            }
        }
        let mut found = HashSet::new();
        for mut files in by_kind.into_values() {
            files.sort();
            for series in files.chunk_by(|one, next| next.0 - one.0 <= SERIES_GAP_MS) {
                let [(start, _), .., (end, _)] = series else { continue };
                if series.len() >= SERIES_FILES && end - start >= self.ran_ms / 2 {
                    found.extend(series.iter().map(|(_, path)| *path));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::Inode;

    /// Each change is `+` for a new file, `-` for a deleted one, `~` for an edited one or `/` for a new folder,
    /// then its path. The content of a file goes by its first letter.
    fn own(command: &str, ran_ms: i64, changes: &[(String, Option<i64>)]) -> Vec<String> {
        let parse = |text: &str| {
            let file = |hash: &str| State::File { hash: hash.into(), mode: 0o644, inode: Inode(1) };
            let (kind, path) = text.split_at(1);
            let (before, after) = match kind {
                "+" => (State::Absent, file(path.split_at(1).0)),
                "-" => (file(path.split_at(1).0), State::Absent),
                "~" => (file("old"), file("new")),
                _ => (State::Absent, State::Folder { mode: 0o755 }),
            };
            Change::new(path.into(), before, after)
        };
        let parsed: Vec<_> = changes.iter().map(|(text, at)| (parse(text), *at)).collect();
        let timed: Vec<_> = parsed.iter().map(|(change, at)| (change, *at)).collect();
        let footprint = footprint(command);
        let run = Run { command, ran_ms, footprint: &footprint };
        let mut paths: Vec<_> = run.own_paths(&timed).iter().map(|path| path.display().to_string()).collect();
        paths.sort();
        paths
    }

    fn footprint(command: &str) -> Footprint {
        let named = |name: &str| command.contains(name).then(|| name.into()).into_iter().collect();
        let is_sweeping = command.contains("-delete");
        Footprint { changes: named("src"), outputs: named("lock"), is_sweeping, ..Footprint::default() }
    }

    fn changes(list: &[(&str, Option<i64>)]) -> Vec<(String, Option<i64>)> {
        list.iter().map(|(text, at)| ((*text).into(), *at)).collect()
    }

    #[test]
    fn the_longer_a_command_runs_the_less_is_surely_its_own() {
        let found = changes(&[("~a", Some(500)), ("~b", Some(1_500)), ("-c", None)]);
        assert_eq!(own("make", 3_000, &found), ["a", "b", "c"]);
        assert_eq!(own("make", 5_000, &found), ["a"]);
        assert_eq!(own("make", 11_000, &found), [""; 0]);
        assert_eq!(own("find . -delete", 11_000, &found), ["c"]);
    }

    #[test]
    fn saving_all_at_once_is_no_series_and_converting_one_by_one_is() {
        let saved: Vec<_> = (0..40).map(|n| (format!("~{n}.js"), Some(6_000 + n))).collect();
        assert_eq!(own("make", 12_000, &saved), [""; 0]);
        let convert = |n: i64| [(format!("+new/{n}.png"), Some(n * 300)), (format!("-new/{n}.jpg"), None)];
        let converted: Vec<_> = (0..40).flat_map(convert).chain(saved).chain(changes(&[("-mine", None)])).collect();
        let found = own("./convert", 12_000, &converted);
        assert_eq!(found.len(), 80);
        assert!(found.iter().all(|path| path.starts_with("new/")));
    }

    #[test]
    fn a_named_path_is_the_commands_at_its_start_at_its_end_and_with_its_lockfile() {
        let times = [("~src/a", 1_500), ("~src/b", 6_000), ("+src/c", 6_000), ("~src/d", 19_500), ("~src/e", 12_300)];
        let mut found = changes(&times.map(|(text, at)| (text, Some(at))));
        found.extend(changes(&[("~lock", Some(12_000)), ("-src/gone", None)]));
        assert_eq!(own("tidy src > lock", 20_000, &found), ["lock", "src/a", "src/d", "src/e", "src/gone"]);
    }

    #[test]
    fn a_rename_goes_by_the_time_of_its_new_name() {
        let found = changes(&[("-a1", None), ("+a2", Some(100)), ("-b1", None), ("+b2", Some(2_500))]);
        assert_eq!(own("make", 5_000, &found), ["a1", "a2"]);
    }

    #[test]
    fn a_new_folder_is_the_commands_if_it_is_named() {
        let found = changes(&[("/app", None), ("+app/a", Some(9_000)), ("/photos", None), ("+photos/b", Some(9_000))]);
        assert_eq!(own("git clone ../app.git", 20_000, &found), ["app", "app/a"]);
    }
}
