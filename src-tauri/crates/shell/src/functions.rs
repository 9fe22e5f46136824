//! The user's shell functions, such as `nvm` and `conda`. A line gets them only if it names one.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use crate::analysis::quote;
use crate::process::Variables;

/// Another shell's functions are no use to bash. A name, its tool's variable, and the line that defines it for bash.
const MANAGERS: [(&str, &str, &str); 5] = [
    ("nvm", "NVM_DIR", r#". "$NVM_DIR/nvm.sh" --no-use"#),
    ("conda", "CONDA_EXE", r#". "${CONDA_EXE%/*/*}/etc/profile.d/conda.sh""#),
    ("micromamba", "MAMBA_EXE", r#"eval "$("$MAMBA_EXE" shell hook --shell bash)""#),
    ("module", "MODULESHOME", r#". "$MODULESHOME/init/bash""#),
    ("sdk", "SDKMAN_DIR", r#". "$SDKMAN_DIR/bin/sdkman-init.sh""#),
];

/// Sandboxed commands can read it, and not write it.
pub(crate) fn folder(home: &Path) -> PathBuf {
    home.join("functions")
}

/// The lines that define what `command` names. `printed` is what `functions.sh` printed. It blocks.
pub(crate) fn prelude(command: &str, printed: &[u8], variables: &Variables, home: &Path) -> String {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "_-:.".contains(letter);
    let is_named = |name: &str| command.split(|letter| !is_in_a_name(letter)).any(|word| word == name);
    let (names, definitions) = printed.split_at(printed.iter().position(|byte| *byte == b'\n').unwrap_or(0));
    let names = String::from_utf8_lossy(names);
    let mut lines = String::new();
    if names.split_whitespace().any(is_named)
        && let Ok(file) = save(definitions, home)
    {
        lines += &format!(". {}\n", quote(&file.to_string_lossy()));
    }
    for (name, variable, definition) in MANAGERS {
        if is_named(name) && variables.contains_key(OsStr::new(variable)) {
            lines += &format!("declare -F {name} >/dev/null || {definition}\n");
        }
    }
    lines
}

/// They can be longer than an argument or a variable may be.
fn save(definitions: &[u8], home: &Path) -> std::io::Result<PathBuf> {
    let (folder, text) = (folder(home), [b"shopt -s extglob", definitions].concat());
    let file = folder.join(belay_workspace::content_hash(&text));
    if !file.exists() {
        fs::create_dir_all(&folder)?;
        let next = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&next, text)?;
        next.persist(&file)?;
    }
    Ok(file)
}
