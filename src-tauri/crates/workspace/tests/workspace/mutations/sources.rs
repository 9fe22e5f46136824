//! Files to edit: this project's own, and made-up ones in which many lines and blocks look alike.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

pub const EXTENSIONS: [&str; 6] = ["rs", "js", "md", "py", "go", "yaml"];
const WORDS: [&str; 12] =
    ["cart", "user", "total", "price", "order", "item", "count", "limit", "name", "path", "state", "rate"];

/// Sorted, with no hidden folders.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

/// `BELAY_SOURCES` names folders of other people's files, to be used instead.
pub fn sources(extension: &str) -> Vec<String> {
    let folders: Vec<PathBuf> = match std::env::var_os("BELAY_SOURCES") {
        Some(folders) => std::env::split_paths(&folders).collect(),
        None if ["py", "go", "yaml"].contains(&extension) => return (0..40).map(|n| made_up(extension, n)).collect(),
        None => ["src-tauri/crates", "scripts", "docs"].map(|folder| root().join(folder)).into(),
    };
    let is_wanted =
        |path: &PathBuf| path.extension().is_some_and(|it| it == extension || (it == "yml" && extension == "yaml"));
    let paths = folders.iter().flat_map(|folder| files_under(folder)).filter(is_wanted);
    let is_usable = |text: &String| (21..2_000).contains(&text.lines().count()) && text.ends_with('\n');
    let texts = paths.filter_map(|path| fs::read_to_string(path).ok()).filter(is_usable);
    texts.filter(|text| !text.contains(['\r', '\u{FEFF}', '\0']) && !text.contains(super::MARK)).collect()
}

fn made_up(extension: &str, seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), lines: Vec::new() };
    for n in 0..8 {
        let name = format!("{}_{n}", writer.word());
        match extension {
            "py" if n % 3 == 0 => {
                writer.lines.push(format!("class {name}:"));
                for method in ["load", "save"] {
                    writer.lines.push(format!("    def {method}(self):"));
                    writer.python(2);
                }
            }
            "py" => {
                writer.lines.push(format!("def {name}(cart):"));
                writer.python(1);
            }
            "go" => {
                writer.lines.push(format!("func {name}(cart Cart) error {{"));
                writer.go(1);
                writer.lines.push("}".into());
            }
            _ => {
                writer.lines.push(format!("{name}:"));
                writer.yaml(1);
            }
        }
        writer.lines.push(String::new());
    }
    writer.lines.join("\n")
}

struct Writer {
    rng: Rng,
    lines: Vec<String>,
}

impl Writer {
    fn word(&mut self) -> &'static str {
        self.rng.choice(WORDS).unwrap()
    }

    fn python(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..4) {
            let (pad, one, other) = ("    ".repeat(depth), self.word(), self.word());
            let kind = self.rng.usize(..if depth < 4 { 5 } else { 3 });
            self.lines.push(match kind {
                0 => format!("{pad}{one} = {other}(cart)"),
                1 => format!("{pad}log({one})"),
                2 => format!("{pad}return {one}"),
                3 => format!("{pad}if {one}.ok:"),
                _ => format!("{pad}for {one} in {other}:"),
            });
            if kind > 2 {
                self.python(depth + 1);
            }
        }
    }

    fn go(&mut self, depth: usize) {
        for _ in 0..self.rng.usize(1..4) {
            let (pad, one, other) = ("\t".repeat(depth), self.word(), self.word());
            match self.rng.usize(..if depth < 4 { 4 } else { 3 }) {
                0 => self.lines.push(format!("{pad}{one}, err := {other}(cart)")),
                1 => self.lines.push(format!("{pad}log({one})")),
                2 => self.lines.extend(["if err != nil {", "\treturn err", "}"].map(|line| format!("{pad}{line}"))),
                _ => {
                    self.lines.push(format!("{pad}for _, {one} := range {other} {{"));
                    self.go(depth + 1);
                    self.lines.push(format!("{pad}}}"));
                }
            }
        }
    }

    fn yaml(&mut self, depth: usize) {
        let count = self.rng.usize(2..4);
        for key in self.rng.choose_multiple(WORDS, count) {
            let (pad, value) = ("  ".repeat(depth), self.word());
            match self.rng.usize(..if depth < 4 { 4 } else { 3 }) {
                0 => self.lines.push(format!("{pad}{key}: true")),
                1 => self.lines.push(format!("{pad}{key}: {value}")),
                2 => self.lines.extend([
                    format!("{pad}{key}:"),
                    format!("{pad}- name: {value}"),
                    format!("{pad}  on: true"),
                ]),
                _ => {
                    self.lines.push(format!("{pad}{key}:"));
                    self.yaml(depth + 1);
                }
            }
        }
    }
}
