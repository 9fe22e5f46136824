//! How a sandboxed command's variables differ from the user's.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Access;
use crate::process::Variables;

/// These lead to the desktop and to agents that hold keys.
const DESKTOP: [&str; 6] =
    ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "SSH_AUTH_SOCK", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
/// These tools fail without a cache that they can write, so they get a private one.
const BUILD_CACHES: [&str; 2] = ["CCACHE_DIR", "GOCACHE"];
const DOWNLOAD_CACHES: [&str; 3] = ["PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache"];
const PROXIES: [&str; 6] =
    ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1,0.0.0.0";
/// A look for a newer version is no reason to ask the user about a host.
const NO_UPDATE_CHECKS: [(&str, &str); 3] =
    [("npm_config_update_notifier", "false"), ("PIP_DISABLE_PIP_VERSION_CHECK", "1"), ("NEXT_TELEMETRY_DISABLED", "1")];

/// `temp` is the private folder as the command sees it.
pub(super) fn confine(variables: &mut Variables, access: Access, temp: &Path, has_caches: bool) {
    variables.retain(|name, _| !DESKTOP.iter().any(|desktop| name == desktop));
    variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temp.into())));
    let private = |name: &str| (name.into(), temp.join(".cache").join(name.to_lowercase()).into());
    if access < Access::Network {
        variables.extend(BUILD_CACHES.map(private));
    }
    if !has_caches {
        variables.extend(DOWNLOAD_CACHES.map(private));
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
