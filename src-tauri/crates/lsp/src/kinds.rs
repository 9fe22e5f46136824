//! Which servers a checkout can have: those that the settings name, and the well-known ones that are installed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use belay_base::blocking;
use belay_shell::{Ending, Line, Shell};
use serde::Deserialize;
use serde_json::Value;

/// How far the look for a project's languages goes, nearest folders first.
const LOOKED_AT_ENTRIES: usize = 5_000;
const NOT_SOURCES: [&str; 5] = ["node_modules", "target", "vendor", "venv", "__pycache__"];
pub(crate) const TYPESCRIPT: &[&str] = &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];
pub(crate) const PYTHON: &[&str] = &["py", "pyi"];
pub(crate) const C: &[&str] = &["c", "h", "cc", "cpp", "cxx", "hh", "hpp"];

/// By name: the program with its arguments, and the extensions. Of two for one language, the first is used.
const WELL_KNOWN: [(&str, &[&str], &[&str]); 7] = [
    ("typescript", &["typescript-language-server", "--stdio"], TYPESCRIPT),
    ("pyright", &["pyright-langserver", "--stdio"], PYTHON),
    ("basedpyright", &["basedpyright-langserver", "--stdio"], PYTHON),
    ("ty", &["ty", "server"], PYTHON),
    ("rust-analyzer", &["rust-analyzer"], &["rs"]),
    ("gopls", &["gopls"], &["go"]),
    ("clangd", &["clangd"], C),
];

/// An entry of `languageServers`. One without extensions switches the server of its name off.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LanguageServerConfig {
    pub command: String,
    pub args: Vec<String>,
    pub extensions: Vec<String>,
}

impl LanguageServerConfig {
    pub fn describe(&self) -> String {
        [std::slice::from_ref(&self.command), &self.args].concat().join(" ")
    }

    pub(crate) fn serves(&self, path: &Path) -> bool {
        let is_it =
            |own: &String| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(own.trim_start_matches('.')));
        self.extensions.iter().any(is_it)
    }

    fn of(words: &[&str], extensions: &[&str]) -> Self {
        let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
        Self { command: words[0].into(), args: owned(&words[1..]), extensions: owned(extensions) }
    }
}

/// Those that the user has, for the languages that the folder has. They run its code, so they need the sandbox.
pub(crate) async fn installed(shell: &Shell, root: &Path) -> Vec<(String, LanguageServerConfig)> {
    let found = on_this_machine(shell, root, &extensions_of(root).await).await;
    if found.is_empty() || belay_shell::has_sandbox().await { found } else { Vec::new() }
}

pub(crate) async fn extensions_of(root: &Path) -> BTreeSet<String> {
    let folder = root.to_owned();
    blocking(move || Ok(extensions_in(&folder))).await.unwrap_or_default()
}

/// The well-known servers for files with this extension.
pub(crate) fn names_for(extension: &str) -> impl Iterator<Item = &'static str> {
    WELL_KNOWN.into_iter().filter(move |(_, _, extensions)| extensions.contains(&extension)).map(|(name, ..)| name)
}

/// `present` are the extensions that the folder has.
pub(crate) async fn on_this_machine(
    shell: &Shell,
    root: &Path,
    present: &BTreeSet<String>,
) -> Vec<(String, LanguageServerConfig)> {
    let mut found = Vec::new();
    for (name, words, extensions) in WELL_KNOWN {
        if !extensions.iter().any(|extension| present.contains(*extension)) {
            continue;
        }
        let native = if name == "typescript" { native_typescript(shell, root).await } else { None };
        if let Some(program) = native {
            found.push((name.into(), LanguageServerConfig::of(&[&program, "--lsp", "--stdio"], extensions)));
        } else if works(shell, words[0], root).await {
            found.push((name.into(), LanguageServerConfig::of(words, extensions)));
        }
    }
    found
}

async fn works(shell: &Shell, program: &str, root: &Path) -> bool {
    let Some(found) = shell.find_program(program, root).await else { return false };
    if program != "rust-analyzer" {
        return true;
    }
    // rustup has a program of this name even where the component is missing.
    let (command, arguments, variables) = (found.to_string_lossy(), ["--version".into()], BTreeMap::new());
    let cwd = found.parent().unwrap_or(root);
    let line = Line {
        command: &command,
        arguments: Some(&arguments),
        cwd,
        variables: &variables,
        input: &[],
        limit_seconds: 3,
    };
    shell.pipe(line).await.is_ok_and(|ran| ran.ending == Ending::Exited { code: 0 })
}

/// From version 7 on, TypeScript is its own server. The project's version decides, and else the one on the PATH.
async fn native_typescript(shell: &Shell, root: &Path) -> Option<String> {
    let mut package = root.join("node_modules/typescript");
    if !package.exists() {
        package = shell.find_program("tsc", root).await?.canonicalize().ok()?.ancestors().nth(2)?.into();
    }
    let manifest = Some(package.join("package.json")).filter(|path| path.is_file())?;
    let manifest: Value = serde_json::from_slice(&tokio::fs::read(manifest).await.ok()?).ok()?;
    let major: u32 = manifest["version"].as_str()?.split('.').next()?.parse().ok()?;
    (major >= 7).then(|| package.join("bin/tsc").display().to_string())
}

fn extensions_in(root: &Path) -> BTreeSet<String> {
    let (mut folders, mut found, mut left) = (VecDeque::from([root.to_owned()]), BTreeSet::new(), LOOKED_AT_ENTRIES);
    while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(left) {
            left -= 1;
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()));
            } else if !name.starts_with('.') && !NOT_SOURCES.contains(&name.as_str()) {
                folders.push_back(entry.path());
            }
        }
    }
    found
}

/// The protocol's name for a file's language.
pub(crate) fn language_of(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let language = match extension.as_str() {
        "ts" | "mts" | "cts" => "typescript",
        "tsx" => "typescriptreact",
        "js" | "mjs" | "cjs" => "javascript",
        "jsx" => "javascriptreact",
        "py" | "pyi" => "python",
        "rs" => "rust",
        "h" | "cc" | "cxx" | "hh" | "hpp" => "cpp",
        "cs" => "csharp",
        "rb" => "ruby",
        "kt" => "kotlin",
        "sh" => "shellscript",
        other => other,
    };
    language.into()
}
