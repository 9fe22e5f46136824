//! Git's trees and blobs, and copies of the index in which to build a tree.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::path::Path;

use belay_base::{Error, ErrorCode, Result, blocking};
use tempfile::TempDir;

use super::{Git, fields, nul_ended};

const SUBMODULE: u32 = 0o160000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub mode: u32,
    pub object: String,
}

/// What differs at one path. `old_path` is another only for a rename.
pub(crate) struct TreeChange {
    pub old_path: String,
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Entry {
    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }

    fn read(mode: &str, object: &str) -> Option<Self> {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Self { mode, object: object.into() })
    }
}

impl Git {
    /// The commit, or the empty tree on a branch that has none yet.
    pub async fn head(&self) -> Result<String> {
        match self.text(&["rev-parse", "--quiet", "--verify", "HEAD"]).await {
            Ok(commit) => Ok(commit),
            Err(_) => self.text(&["hash-object", "-t", "tree", "--stdin"]).await,
        }
    }

    /// For each file that a commit has changed since then, the end of the second in which the last one did.
    pub async fn commit_times(&self, since_ms: i64) -> HashMap<String, i64> {
        let since = format!("--max-age={}", since_ms / 1_000);
        let log =
            ["log", "--no-show-signature", "--root", "--name-only", "--no-renames", "-z", "--format=/%ct", &since];
        // It fails on a branch that has no commit yet.
        let output = self.bytes(&log, b"").await.unwrap_or_default();
        let (mut times, mut at) = (HashMap::new(), 0);
        for field in fields(&output).map(String::from_utf8_lossy) {
            let field = field.trim_start_matches('\n');
            match field.strip_prefix('/').and_then(|seconds| seconds.parse::<i64>().ok()) {
                Some(seconds) => at = seconds.saturating_mul(1_000).saturating_add(999),
                None => _ = times.entry(field.to_owned()).or_insert(at),
            }
        }
        times
    }

    /// The workspace's part of a tree.
    pub async fn entries_of(&self, tree: &str) -> Result<BTreeMap<String, Entry>> {
        let listed =
            self.bytes(&["ls-tree", "-r", "-z", tree, "--", &format!(":(literal)./{}", self.prefix)], b"").await?;
        Ok(fields(&listed).filter_map(|line| entry(line, 2)).collect())
    }

    pub(super) async fn staged_entries(&self) -> Result<BTreeMap<String, Entry>> {
        Ok(fields(&self.bytes(&["ls-files", "--stage", "-z"], b"").await?).filter_map(|line| entry(line, 1)).collect())
    }

    /// Runs a `diff-index` or a `diff-tree` with `--raw -z`. Also counts the paths that are not Unicode.
    pub async fn changes(&self, arguments: &[&str]) -> Result<(Vec<TreeChange>, usize)> {
        let output = self.bytes(arguments, b"").await?;
        let (mut fields, mut changes, mut unnamed) = (fields(&output).map(str::from_utf8), Vec::new(), 0);
        while let Some(Ok(line)) = fields.next() {
            let words: Vec<_> = line.trim_start_matches(':').split(' ').collect();
            let [old_mode, mode, old_object, object, letter] = words[..] else { break };
            let old_path = fields.next();
            let path = if letter.starts_with('R') { fields.next() } else { old_path };
            let (Some(Ok(old_path)), Some(Ok(path))) = (old_path, path) else {
                unnamed += 1;
                continue;
            };
            let (old, new) = (Entry::read(old_mode, old_object), Entry::read(mode, object));
            changes.push(TreeChange { old_path: old_path.into(), path: path.into(), old, new });
        }
        Ok((changes, unnamed))
    }

    /// By their ids. One of over `max_bytes` is left out.
    pub async fn blobs(&self, entries: Vec<&Entry>, max_bytes: usize) -> Result<HashMap<String, Vec<u8>>> {
        let blobs = entries.into_iter().filter(|entry| !entry.is_submodule());
        let asked: String = blobs.map(|entry| format!("{}\n", entry.object)).collect();
        if asked.is_empty() {
            return Ok(HashMap::new());
        }
        let sizes = self.bytes(&["cat-file", "--batch-check"], asked.as_bytes()).await?;
        let headers = sizes.split(|byte| *byte == b'\n').filter_map(header);
        let small: String = headers.filter(|(_, size)| *size <= max_bytes).map(|(object, _)| object + "\n").collect();
        let output = self.bytes(&["cat-file", "--batch"], small.as_bytes()).await?;
        let (mut rest, mut all) = (&output[..], HashMap::new());
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            let whole =
                header(&rest[..end]).and_then(|(object, size)| Some((object, rest.get(end + 1..end + 1 + size)?)));
            let Some((object, bytes)) = whole else { break };
            all.insert(object, bytes.to_vec());
            rest = rest.get(end + bytes.len() + 2..).unwrap_or_default();
        }
        Ok(all)
    }

    /// Empty for None.
    pub(super) async fn blob(&self, entry: Option<&Entry>) -> Result<Vec<u8>> {
        let Some(entry) = entry else { return Ok(Vec::new()) };
        self.bytes(&["cat-file", "blob", &entry.object], b"").await
    }

    /// With a `path`, the bytes are a working file's, and git converts them as it would that file.
    pub(super) async fn store(&self, mode: u32, bytes: &[u8], path: Option<&str>) -> Result<Entry> {
        let manner = path.map_or("--no-filters".into(), |path| format!("--path={path}"));
        let object = self.bytes(&["hash-object", "-w", "--stdin", &manner], bytes).await?;
        Ok(Entry { mode, object: String::from_utf8_lossy(&object).trim().into() })
    }

    /// None removes a path from the index.
    pub(super) async fn set_entries(&self, entries: &BTreeMap<String, Option<Entry>>, any_object: &str) -> Result<()> {
        let removed =
            entries.iter().filter(|(_, entry)| entry.is_none()).map(|(path, _)| format!("0 {any_object}\t{path}"));
        let set = entries.iter().filter_map(|(path, entry)| {
            entry.as_ref().map(|Entry { mode, object }| format!("{mode:o} {object}\t{path}"))
        });
        let input = nul_ended(removed.chain(set));
        self.bytes(&["update-index", "-z", "--index-info"], &input).await.map(drop)
    }

    /// Puts the working files at these paths into the index, as they are.
    pub async fn add(&self, paths: &[String]) -> Result<()> {
        let arguments = ["update-index", "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.bytes(&arguments, &nul_ended(paths)).await.map(drop)
    }

    /// Those that are ignored and not tracked, or that lie in another repository.
    pub async fn foreign(&self, paths: Vec<String>) -> Result<HashSet<String>> {
        let is_nested = |path: &String| {
            let folders = Path::new(path).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
            folders
                .map(|folder| self.root.join(folder))
                .any(|folder| folder.join(".git").exists() || folder.is_symlink())
        };
        let (nested, own): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_nested);
        let asked = nul_ended(own.iter().map(|path| format!("./{path}")));
        let ignored = self.bytes(&["check-ignore", "-z", "--stdin"], &asked).await?;
        let ignored = fields(&ignored).map(|path| String::from_utf8_lossy(path.get(2..).unwrap_or_default()).into());
        Ok(nested.into_iter().chain(ignored).collect())
    }

    /// A git that works on a copy of the index, for as long as the folder lasts.
    pub async fn with_own_index(&self) -> Result<(Self, TempDir)> {
        let real = self.own_file("index").await?;
        let copy = move || {
            let folder = tempfile::tempdir()?;
            if real.exists() {
                // Git looks again at each file that is as young as the index.
                let (modified, copy) = (real.metadata()?.modified()?, folder.path().join("index"));
                fs::copy(&real, &copy)?;
                File::options().write(true).open(copy)?.set_modified(modified)?;
            }
            Ok(folder)
        };
        let folder: TempDir =
            blocking(move || copy().map_err(|error| Error::io("A copy of git's index", &error))).await?;
        let mut git = self.clone();
        git.variables.insert("GIT_INDEX_FILE".into(), folder.path().join("index").display().to_string());
        Ok((git, folder))
    }

    /// New objects go to `folder`, so that a look leaves nothing in the repository.
    pub async fn keep_objects_in(&mut self, folder: &Path) -> Result<()> {
        let (real, own) = (self.own_file("objects").await?, folder.join("objects"));
        let made = fs::create_dir_all(own.join("info"));
        made.and_then(|()| fs::write(own.join("info/alternates"), format!("{}\n", real.display())))
            .map_err(|error| Error::new(ErrorCode::Io, format!("A temporary folder can't be written: {error}.")))?;
        self.variables.insert("GIT_OBJECT_DIRECTORY".into(), own.display().to_string());
        Ok(())
    }
}

/// A line whose words, before a tab and the path, start with the mode.
fn entry(line: &[u8], object_at: usize) -> Option<(String, Entry)> {
    let (words, path) = str::from_utf8(line).ok()?.split_once('\t')?;
    let words: Vec<_> = words.split(' ').collect();
    Some((path.into(), Entry::read(words.first()?, words.get(object_at)?)?))
}

fn header(line: &[u8]) -> Option<(String, usize)> {
    let (object, size) = str::from_utf8(line).ok()?.split_once(" blob ")?;
    Some((object.into(), size.parse().ok()?))
}
