//! How a sandboxed command's variables differ from the user's.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use belay_base::Platform;

use crate::Access;
use crate::process::Variables;

/// These lead to the desktop and to agents that hold keys.
const DESKTOP: [&str; 6] =
    ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "SSH_AUTH_SOCK", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
/// These tools fail without a cache that they can write, so they get a private one.
const BUILD_CACHES: [&str; 2] = ["CCACHE_DIR", "GOCACHE"];
const DOWNLOAD_CACHES: [&str; 3] = ["PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache"];
/// On macOS these would lead to folders that the sandbox keeps closed, since programs outside it trust them.
const APPLE_CACHES: [&str; 3] = ["CLANG_MODULE_CACHE_PATH", "SWIFTPM_MODULECACHE_OVERRIDE", "xcrun_db"];
const PROXIES: [&str; 6] =
    ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1,0.0.0.0";
/// A look for a newer version is no reason to ask the user about a host.
const NO_UPDATE_CHECKS: [(&str, &str); 3] =
    [("npm_config_update_notifier", "false"), ("PIP_DISABLE_PIP_VERSION_CHECK", "1"), ("NEXT_TELEMETRY_DISABLED", "1")];

/// `temp` is the private folder as the command sees it.
pub(super) fn confine(platform: Platform, variables: &mut Variables, access: Access, temp: &Path, has_caches: bool) {
    variables.retain(|name, _| !DESKTOP.iter().any(|desktop| name == desktop));
    variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temp.into())));
    let private = |name: &str| (name.into(), temp.join(".cache").join(name.to_lowercase()).into());
    if access < Access::Network {
        variables.extend(BUILD_CACHES.map(private));
    }
    if !has_caches {
        variables.extend(DOWNLOAD_CACHES.map(private));
    }
    if platform == Platform::MacOs {
        // Directly in the folder, since `xcrun` makes none.
        variables.extend(APPLE_CACHES.map(|name| (name.into(), temp.join(format!(".{name}")).into())));
        // A language server is told to build in `/tmp`, which is its own only on Linux.
        let target = variables.get_mut(OsStr::new("CARGO_TARGET_DIR")).filter(|_| access == Access::ReadOnly);
        if let Some(target) = target {
            *target = temp.join("target").into();
        }
        // For zsh's here-documents.
        variables.insert("TMPPREFIX".into(), temp.join("zsh").into());
    }
}

pub(crate) fn use_proxy(variables: &mut Variables, url: &str) {
    variables.retain(|name, _| !name.eq_ignore_ascii_case("all_proxy"));
    variables.extend(PROXIES.map(|name| (name.into(), url.into())));
    variables.extend(["no_proxy", "NO_PROXY"].map(|name| (name.into(), LOOPBACK.into())));
    variables.extend(NO_UPDATE_CHECKS.map(|(name, value)| (name.into(), value.into())));
}

/// Even `git status` has LFS store a file, which it can't do in a `.git` that is read-only.
pub(super) fn move_lfs(variables: &mut Variables, git_folders: &[PathBuf], temp: &Path) {
    if !git_folders.iter().any(|folder| folder.join("lfs").is_dir()) {
        return;
    }
    let count = variables.get(OsStr::new("GIT_CONFIG_COUNT")).and_then(|count| count.to_str()?.parse::<u16>().ok());
    let at = u32::from(count.unwrap_or_default());
    variables.insert("GIT_CONFIG_COUNT".into(), (at + 1).to_string().into());
    variables.insert(format!("GIT_CONFIG_KEY_{at}").into(), "lfs.storage".into());
    variables.insert(format!("GIT_CONFIG_VALUE_{at}").into(), temp.join(".cache/lfs").into());
}

#[cfg(test)]
mod tests {
    use super::{Access, OsStr, Path, Platform, Variables, confine};

    #[test]
    fn on_macos_a_build_that_may_only_read_goes_into_the_private_folder() {
        for (access, folder) in [(Access::ReadOnly, "/own/target"), (Access::Default, "/tmp/a")] {
            let mut variables = Variables::from([("CARGO_TARGET_DIR".into(), "/tmp/a".into())]);
            confine(Platform::MacOs, &mut variables, access, Path::new("/own"), false);
            assert_eq!(Path::new(&variables[OsStr::new("CARGO_TARGET_DIR")]), Path::new(folder));
        }
    }

    #[test]
    fn on_macos_the_compilers_caches_are_private_even_with_the_network() {
        for (platform, is_set) in [(Platform::MacOs, true), (Platform::Linux, false)] {
            let mut variables = Variables::new();
            confine(platform, &mut variables, Access::Network, Path::new("/own"), true);
            for name in ["xcrun_db", "CLANG_MODULE_CACHE_PATH", "TMPPREFIX"] {
                let folder = variables.get(OsStr::new(name)).and_then(|path| Path::new(path).parent());
                assert_eq!(folder, is_set.then_some(Path::new("/own")), "{name}");
            }
        }
    }
}
