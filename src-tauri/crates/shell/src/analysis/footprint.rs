//! The files that well-known commands change. Undo copies these first, and knows by them whose change is whose.

use std::path::{Path, PathBuf};

use belay_workspace::{Footprint, real_path};

use super::among;
use super::call::Call;
use super::paths::Folders;
use crate::syntax::Word;

const COMPRESSORS: [(&str, &str); 6] = [
    ("gzip gunzip pigz", "gz"),
    ("bzip2 bunzip2", "bz2"),
    ("xz unxz", "xz"),
    ("zstd unzstd", "zst"),
    ("lzma unlzma", "lzma"),
    ("compress uncompress", "Z"),
];
/// The programs, the file that lists what is wanted, and the files that pin it.
const INSTALLERS: [(&str, &str, &str); 7] = [
    (
        "npm pnpm yarn bun",
        "package.json",
        "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
    ),
    ("cargo", "Cargo.toml", "Cargo.lock"),
    ("uv poetry pdm", "pyproject.toml", "uv.lock poetry.lock pdm.lock"),
    ("pipenv", "Pipfile", "Pipfile.lock"),
    ("go", "go.mod", "go.sum go.mod"),
    ("bundle", "Gemfile", "Gemfile.lock"),
    ("composer", "composer.json", "composer.lock"),
];
const DESTROYERS: &str = "rm unlink shred rimraf mv cp truncate gzip bzip2 xz";
const MAX_MENTIONS: usize = 200;
const ADDING: &str = "add remove rm uninstall require get upgrade";
const PINNING: &str = "install i update sync lock mod fetch generate-lockfile build check test";

/// Gathers a line's footprint, part by part.
pub(super) struct Tracer {
    footprint: Footprint,
    /// Its own, so that its globs take nothing from what policy may list.
    pub folders: Folders,
    has_unknown_target: bool,
}

impl Tracer {
    pub fn new(folders: Folders) -> Self {
        Self { footprint: Footprint { is_complete: true, ..Footprint::default() }, folders, has_unknown_target: false }
    }

    /// A target that is known only when the line runs may be any file that the `line` mentions, as a loop's list does.
    pub fn finish(mut self, line: &str) -> Footprint {
        if self.has_unknown_target {
            self.footprint.is_sweeping = true;
            for text in line.split(|c: char| c.is_whitespace() || ";&|()<>=\"'`".contains(c)).take(MAX_MENTIONS) {
                let text = text.strip_prefix('$').and_then(|rest| rest.split_once('/')).map_or(text, |(_, rest)| rest);
                let word = Word { text: text.into(), glob: text.contains(['*', '?', '[']), ..Word::default() };
                let files = self.named(&word).into_iter().filter(|path| path.is_file());
                self.footprint.destroys.extend(files.collect::<Vec<_>>());
            }
        }
        self.footprint
    }

    /// `writes` are the targets of the part's redirections. `is_fed` says that it gets more arguments than it shows.
    pub fn add(&mut self, call: Call, writes: &[&Word], only_reads: bool, is_fed: bool) {
        for target in writes {
            let paths = self.written_through(target);
            self.footprint.is_complete &= !paths.is_empty() && !target.glob && !self.folders.has_choice();
            self.footprint.destroys.extend(paths.clone());
            if only_reads { &mut self.footprint.changes } else { &mut self.footprint.outputs }.extend(paths);
        }
        if only_reads {
            return;
        }
        let operands = operands(call);
        let is_literal = !is_fed && !self.folders.is_lost() && operands.iter().all(|word| !word.expands && !word.glob);
        self.footprint.is_complete &= is_literal && call.is("touch") && !self.folders.has_choice();
        let is_unknown = is_fed || self.folders.is_lost() || operands.iter().any(|word| word.expands);
        self.has_unknown_target |= is_unknown && call.is(DESTROYERS);
        self.footprint.is_sweeping |=
            (call.is("find") && call.has_word("-delete")) || (call.is("git") && call.subcommand().is("clean"));
        let named: Vec<_> = operands.iter().flat_map(|word| self.named(word)).collect();
        let files = || named.iter().filter(|path| path.is_file()).cloned();
        match call.name {
            "rm" | "unlink" | "shred" | "rimraf" => self.destroy(named),
            "mv" | "cp" | "install" | "ln" | "rsync" => self.add_transfer(call, &operands),
            "sed" | "perl" if call.has("-i --in-place") => self.destroy(files()),
            "truncate" => self.destroy(
                operands
                    .iter()
                    .flat_map(|word| self.written_through(word))
                    .filter(|path| path.is_file())
                    .collect::<Vec<_>>(),
            ),
            "touch" => self.footprint.changes.extend(named.iter().filter(|path| !path.is_dir()).cloned()),
            "chmod" => self.footprint.changes.extend(files()),
            "tee" => self.output(operands.iter().copied()),
            "dd" => self.output(call.arguments.iter().filter_map(|word| after(word, "of=")).collect::<Vec<_>>().iter()),
            "curl" | "sort" => self.output(value_of(call, "-o --output")),
            "wget" => self.output(value_of(call, "-O --output-document")),
            "git" if call.subcommand().is("rm mv clean") => {
                let paths = self::operands(call.subcommand()).into_iter().flat_map(|word| self.named(word));
                self.destroy(paths.collect::<Vec<_>>());
            }
            "git" if call.subcommand().is("checkout restore") => self.destroy(files()),
            _ => {
                self.add_compression(call, named);
                self.add_install(call);
            }
        }
    }

    fn destroy(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.footprint.destroys.insert(path.clone());
            self.footprint.changes.insert(path);
        }
    }

    fn output<'w>(&mut self, targets: impl IntoIterator<Item = &'w Word>) {
        for target in targets {
            let paths = self.written_through(target);
            self.footprint.destroys.extend(paths.clone());
            self.footprint.outputs.extend(paths);
        }
    }

    fn add_transfer(&mut self, call: Call, operands: &[&Word]) {
        let by_option = value_of(call, "-t --target-directory").filter(|_| call.name != "rsync");
        let Some(target) = by_option.or(operands.last().copied().filter(|_| operands.len() > 1)) else { return };
        let sources = operands.iter().filter(|word| !std::ptr::eq(**word, target));
        let names_contents =
            |word: &Word| word.text.ends_with("/.") || (call.name == "rsync" && word.text.ends_with('/'));
        let fills_target = call.has("-T --no-target-directory") || sources.clone().any(|word| names_contents(word));
        let sources: Vec<_> = sources.flat_map(|word| self.named(word)).collect();
        for target in self.named(target) {
            if target.is_dir() && !fills_target {
                let folder = real_path(&target).unwrap_or(target);
                self.destroy(sources.iter().filter_map(|source| Some(folder.join(source.file_name()?))));
            } else {
                self.destroy(real_path(&target).into_iter().chain([target]));
            }
        }
        if call.name == "mv" || call.has_word("--remove-source-files") {
            self.destroy(sources);
        }
    }

    fn add_compression(&mut self, call: Call, named: Vec<PathBuf>) {
        let Some((_, extension)) = COMPRESSORS.iter().find(|(names, _)| call.is(names)) else { return };
        if call.has("-c -l -t --stdout --list --test") {
            return;
        }
        let keeps = call.has("-k --keep") || (call.is("zstd unzstd") && !call.has_word("--rm"));
        for path in named {
            let is_packed = path.extension().is_some_and(|own| own == *extension);
            let made = if is_packed { path.with_extension("") } else { path.with_added_extension(extension) };
            self.destroy([made].into_iter().chain((!keeps).then_some(path)));
        }
    }

    fn add_install(&mut self, call: Call) {
        let Some((_, manifest, lockfiles)) = INSTALLERS.iter().find(|(names, ..)| call.is(names)) else { return };
        let subcommand = call.subcommand();
        let adds = subcommand.is(ADDING) || (subcommand.is("install i") && !subcommand.first_operand().is_empty());
        let is_bare_yarn = call.name == "yarn" && call.arguments.is_empty();
        if !adds && !subcommand.is(PINNING) && !is_bare_yarn {
            return;
        }
        let Some(here) = self.folders.likeliest(&Word { text: ".".into(), ..Word::default() }).pop() else { return };
        // A package's lockfile may be that of the workspace around it.
        for folder in here.ancestors() {
            self.footprint.outputs.extend(lockfiles.split_ascii_whitespace().map(|name| folder.join(name)));
        }
        if adds {
            self.footprint.changes.insert(here.join(manifest));
        }
    }

    /// The entries that `word` names. A link stands for itself.
    fn named(&self, word: &Word) -> Vec<PathBuf> {
        let in_real_folder = |path: &Path| Some(real_path(path.parent()?).ok()?.join(path.file_name()?));
        self.folders.likeliest(word).into_iter().map(|path| in_real_folder(&path).unwrap_or(path)).collect()
    }

    fn written_through(&self, word: &Word) -> Vec<PathBuf> {
        self.folders.likeliest(word).iter().filter_map(|path| real_path(path).ok()).collect()
    }
}

/// After `--`, a word that starts with a dash is one too.
fn operands(call: Call<'_>) -> Vec<&Word> {
    let end_of_options = call.arguments.iter().position(|word| word.text == "--").unwrap_or(usize::MAX);
    let is_operand = |(at, word): &(usize, &Word)| *at > end_of_options || !word.text.starts_with('-');
    call.arguments.iter().enumerate().filter(is_operand).map(|(_, word)| word).collect()
}

fn value_of<'a>(call: Call<'a>, options: &str) -> Option<&'a Word> {
    call.arguments.windows(2).find(|pair| among(&pair[0].text, options)).map(|pair| &pair[1])
}

fn after(word: &Word, start: &str) -> Option<Word> {
    Some(Word { text: word.text.strip_prefix(start)?.into(), ..word.clone() })
}
