//! Which shells a Windows machine has.

use std::env::split_paths;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use belay_base::Platform;

use super::Interpreter;

/// A variable, and Git's folder under it.
const GIT_FOLDERS: [(&str, &str); 4] = [
    ("ProgramFiles", "Git"),
    ("ProgramFiles(x86)", "Git"),
    ("LOCALAPPDATA", "Programs/Git"),
    ("USERPROFILE", "scoop/apps/git/current"),
];
/// The `PATH` may have Git's `cmd`, `bin` or `mingw64/bin`.
const MOST_LEVELS_BELOW_GIT: usize = 2;

#[derive(Default)]
pub(super) struct Installed {
    /// The folder of Git for Windows.
    git: Option<PathBuf>,
    powershell_7: Option<PathBuf>,
    powershell_5: Option<PathBuf>,
}

impl Installed {
    pub fn find(variable: impl Fn(&str) -> Option<OsString>, is_file: impl Fn(&Path) -> bool) -> Self {
        let under = |name: &str, rest: &str| variable(name).map(|folder| joined(Path::new(&folder), rest));
        let path = variable("PATH").unwrap_or_default();
        // Through a relative entry, a workspace could bring a shell of its own.
        let path: Vec<_> = split_paths(&path).filter(|folder| folder.has_root()).collect();

        // A `bash.exe` counts only beside Git. Those of Windows itself start WSL, which has other files and programs.
        let is_gits = |folder: &PathBuf| ["cmd/git.exe", "bin/bash.exe"].iter().all(|it| is_file(&joined(folder, it)));
        let near_path = path.iter().flat_map(|folder| folder.ancestors().take(MOST_LEVELS_BELOW_GIT + 1));
        let usual = GIT_FOLDERS.iter().filter_map(|(name, rest)| under(name, rest));
        let git = near_path.map(PathBuf::from).chain(usual).find(is_gits);

        let on_path = path.iter().map(|folder| folder.join("pwsh.exe"));
        let powershell_7 = on_path.chain(under("ProgramFiles", "PowerShell/7/pwsh.exe")).find(|file| is_file(file));
        Self { git, powershell_7, powershell_5: under("SystemRoot", "System32/WindowsPowerShell/v1.0/powershell.exe") }
    }

    pub fn bash(&self, platform: Platform) -> Option<Interpreter> {
        match platform {
            Platform::Windows => self.git.as_ref().map(|_| Interpreter::GitBash),
            Platform::Linux | Platform::MacOs => Some(Interpreter::Bash),
        }
    }

    pub fn powershell(&self, platform: Platform) -> Option<Interpreter> {
        let newest = if self.powershell_7.is_some() { Interpreter::PowerShell7 } else { Interpreter::PowerShell5 };
        (platform == Platform::Windows).then_some(newest)
    }

    pub fn program(&self, interpreter: Interpreter) -> Option<PathBuf> {
        match interpreter {
            Interpreter::Bash => None,
            Interpreter::GitBash => self.in_place_of("bash"),
            Interpreter::PowerShell7 => self.powershell_7.clone(),
            Interpreter::PowerShell5 => self.powershell_5.clone(),
        }
    }

    /// Those in `bin` put Git's Unix tools on the `PATH`, which those in `usr/bin` don't.
    pub fn in_place_of(&self, program: &str) -> Option<PathBuf> {
        let name = program.strip_suffix(".exe").unwrap_or(program);
        let git = self.git.as_ref().filter(|_| matches!(name, "bash" | "sh"))?;
        Some(joined(git, &format!("bin/{name}.exe")))
    }
}

/// With the system's own separator.
fn joined(folder: &Path, rest: &str) -> PathBuf {
    rest.split('/').fold(folder.into(), |path: PathBuf, name| path.join(name))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use belay_base::Platform::Windows;

    use super::Installed;
    use crate::Interpreter::{GitBash, PowerShell5, PowerShell7};

    #[test]
    fn windows_takes_git_bash_then_the_newest_powershell_and_never_wsl() {
        let stock = "/Windows/System32/WindowsPowerShell/v1.0/powershell.exe";
        let cases = [
            ("", PowerShell5, stock),
            ("/Programs/PowerShell/7/pwsh.exe", PowerShell7, "/Programs/PowerShell/7/pwsh.exe"),
            (
                "/tools/pwsh.exe /Programs/Git/cmd/git.exe /Programs/Git/bin/bash.exe",
                GitBash,
                "/Programs/Git/bin/bash.exe",
            ),
            ("/portable/cmd/git.exe /portable/bin/bash.exe", GitBash, "/portable/bin/bash.exe"),
            // MinGit has no bash, and Cygwin's is no Git Bash.
            ("/portable/cmd/git.exe /tools/bin/bash.exe /tools/pwsh.exe", PowerShell7, "/tools/pwsh.exe"),
            ("own/cmd/git.exe own/bin/bash.exe own/pwsh.exe", PowerShell5, stock),
        ];
        let variable = |name: &str| match name {
            "PATH" => std::env::join_paths(["own", "/Windows/System32", "/tools", "/portable/mingw64/bin"]).ok(),
            "ProgramFiles" => Some("/Programs".into()),
            "SystemRoot" => Some("/Windows".into()),
            _ => None,
        };
        for (files, interpreter, program) in cases {
            let files: Vec<_> = files.split(' ').chain(["/Windows/System32/bash.exe"]).map(Path::new).collect();
            let installed = Installed::find(variable, |path| files.contains(&path));
            assert_eq!(installed.bash(Windows).or(installed.powershell(Windows)), Some(interpreter), "{files:?}");
            assert_eq!(installed.program(interpreter), Some(program.into()));
            assert_eq!(installed.in_place_of("sh.exe").is_some(), interpreter == GitBash);
            assert_eq!(installed.in_place_of("node"), None);
        }
    }
}
