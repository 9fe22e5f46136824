//! Which of a folder's languages have a server. It starts none, since a server may run the folder's code.

use std::collections::BTreeMap;
use std::path::Path;

use belay_base::Diagnosis;
use belay_shell::Shell;

use crate::{LanguageServerConfig, kinds};

/// Each language's name, its extensions, and the command that installs a server for it.
const LANGUAGES: [(&str, &[&str], &str); 5] = [
    ("TypeScript and JavaScript", kinds::TYPESCRIPT, "npm install --global typescript typescript-language-server"),
    ("Python", kinds::PYTHON, "npm install --global pyright"),
    ("Rust", &["rs"], "rustup component add rust-analyzer"),
    ("Go", &["go"], "go install golang.org/x/tools/gopls@latest"),
    ("C and C++", kinds::C, INSTALL_CLANGD),
];
const INSTALL_CLANGD: &str = cfg_select! {
    windows => "winget install LLVM.LLVM",
    target_os = "macos" => "xcode-select --install",
    _ => "sudo apt install clangd (or dnf install clang-tools-extra)",
};

/// One outcome for each server that the settings name, and for each other language of the folder.
pub async fn check_servers(
    shell: &Shell,
    root: &Path,
    named: &BTreeMap<String, LanguageServerConfig>,
) -> Vec<(String, Result<Diagnosis, Diagnosis>)> {
    let mut outcomes = Vec::new();
    for (name, config) in named.iter().filter(|(_, config)| !config.extensions.is_empty()) {
        let program = config.command.clone();
        let outcome = match shell.find_program(&program, root).await {
            Some(_) => Ok(Diagnosis::LanguageServerFound { program }),
            None => Err(Diagnosis::LanguageServerNotFound { program }),
        };
        outcomes.push((name.clone(), outcome));
    }

    let present = kinds::extensions_of(root).await;
    let installed = kinds::on_this_machine(shell, root, &present).await;
    for (language, extensions, install) in LANGUAGES {
        let Some(extension) = extensions.iter().find(|extension| present.contains(**extension)) else { continue };
        let file = Path::new("any").with_extension(extension);
        if named.values().any(|config| config.serves(&file)) {
            continue;
        }
        let server = installed.iter().find(|(name, config)| config.serves(&file) && !named.contains_key(name));
        let is_switched_off = kinds::names_for(extension).any(|name| named.contains_key(name));
        let outcome = match server.map(|(_, config)| config.command.clone()) {
            Some(program) if belay_shell::has_sandbox().await => Ok(Diagnosis::LanguageServerFound { program }),
            Some(program) => Err(Diagnosis::LanguageServerNeedsSandbox { program }),
            None if is_switched_off => continue,
            None => Err(Diagnosis::LanguageServerMissing { install: install.into() }),
        };
        outcomes.push((language.into(), outcome));
    }
    outcomes
}
