//! The ways in which Windows spells a path. All of this works on text, and looks at no disk.

use std::io;

const DEVICES: [&str; 4] = ["CON", "PRN", "AUX", "NUL"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

/// `C:/x` for Git Bash's `/c/x`.
pub fn from_git_bash(path: &str) -> Option<String> {
    let path = ["/proc/cygdrive", "/cygdrive"].iter().find_map(|lead| path.strip_prefix(lead)).unwrap_or(path);
    let mut letters = path.strip_prefix('/')?.chars();
    let drive = letters.next().filter(char::is_ascii_alphabetic)?.to_ascii_uppercase();
    match letters.as_str() {
        "" => Some(format!("{drive}:/")),
        rest => rest.starts_with('/').then(|| format!("{drive}:{rest}")),
    }
}

/// `C:\x` for `\\?\C:\x`, however long it is. None if the path would then name something else.
pub(crate) fn without_verbatim_lead(path: &str) -> Option<&str> {
    let plain = path.strip_prefix(r"\\?\")?;
    let (drive, names) = plain.split_once(r":\")?;
    let is_same = drive.len() == 1 && names.split('\\').all(|name| check_name(name).is_ok());
    is_same.then_some(plain)
}

/// The folder `\\?\UNC\server\share\x` as a program should start in it. `cmd.exe`, which runs `npm` and its like,
/// goes to the Windows folder if it gets no drive. `real_root` tells where a drive's letter leads.
pub fn working_folder(path: &str, real_root: impl Fn(char) -> Option<String>) -> Option<String> {
    let on_server = path.strip_prefix(r"\\?\UNC\")?;
    for drive in ('A'..='Z').rev() {
        let Some(root) = real_root(drive) else { continue };
        match path.strip_prefix(root.trim_end_matches('\\')) {
            Some("") => return Some(format!(r"{drive}:\")),
            Some(rest) if rest.starts_with('\\') => return Some(format!("{drive}:{rest}")),
            _ => {}
        }
    }
    Some(format!(r"\\{on_server}"))
}

/// Such a file may exist, but it opens as if it did not. It could then be replaced without a copy.
pub(crate) fn check_not_a_device(name: &str) -> io::Result<()> {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_uppercase();
    let number = NUMBERED_DEVICES.iter().find_map(|device| stem.strip_prefix(device));
    let is_numbered = number.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number));
    if is_numbered || DEVICES.contains(&stem.as_str()) {
        return Err(invalid(format!("Windows keeps the name {stem} for a device. Use another name")));
    }
    Ok(())
}

/// Fails for a name under which Windows would write something other than a file of that name.
pub(crate) fn check_name(name: &str) -> io::Result<()> {
    if name.ends_with(['.', ' ']) || name.contains(':') {
        let cause = "on Windows a name can't hold a colon, or end with a dot or a blank. Use another name";
        return Err(invalid(cause.into()));
    }
    check_not_a_device(name)
}

fn invalid(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidFilename, cause)
}

#[cfg(test)]
mod tests {
    use super::{check_name, from_git_bash, without_verbatim_lead, working_folder};

    #[test]
    fn git_bashs_drives_become_windows_drives() {
        for (path, native) in [("/c/Users/a", "C:/Users/a"), ("/D", "D:/"), ("/proc/cygdrive/c/a", "C:/a")] {
            assert_eq!(from_git_bash(path).as_deref(), Some(native));
        }
        for path in ["/", "/code/a", "c/a", "/1/a", "/中/a", "//c/a"] {
            assert_eq!(from_git_bash(path), None, "{path}");
        }
    }

    #[test]
    fn a_long_path_is_spelled_as_its_workspace_is() {
        let long = format!(r"C:\work\{}a.txt", r"node_modules\".repeat(30));
        assert_eq!(without_verbatim_lead(&format!(r"\\?\{long}")), Some(long.as_str()));
        for path in [r"\\?\C:\work\a.", r"\\?\C:\work\nul\a", r"\\?\UNC\server\share\a", r"C:\work"] {
            assert_eq!(without_verbatim_lead(path), None, "{path}");
        }
    }

    #[test]
    fn a_program_starts_on_the_drive_that_leads_to_its_share() {
        let real_root = |drive| match drive {
            'Z' => Some(r"\\?\UNC\nas\co".to_owned()),
            'Y' => Some(r"\\?\UNC\nas\code\".to_owned()),
            'C' => Some(r"\\?\C:\".to_owned()),
            _ => None,
        };
        let cases = [
            (r"\\?\UNC\nas\code\app", Some(r"Y:\app")),
            (r"\\?\UNC\nas\code", Some(r"Y:\")),
            (r"\\?\UNC\wsl$\Ubuntu\home", Some(r"\\wsl$\Ubuntu\home")),
            (r"C:\work", None),
        ];
        for (path, folder) in cases {
            assert_eq!(working_folder(path, real_root).as_deref(), folder);
        }
    }

    #[test]
    fn names_that_windows_reads_as_something_else_are_refused() {
        for name in ["aux.c", "NUL", "Con.tar.gz", "com1.h", "LPT²", "prn .txt", ".git.", "a ", ".env::$DATA"] {
            assert!(check_name(name).is_err(), "{name}");
        }
        for name in ["auxiliary.c", "a.aux", ".con", "com", "com12", "中文.txt"] {
            assert!(check_name(name).is_ok(), "{name}");
        }
    }
}
