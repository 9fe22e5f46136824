//! Where well-known tools keep their keys and their downloads.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::process::Variables;

/// Relative to the user's home.
const CREDENTIALS: &[&str] = &[
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".oci",
    ".kube",
    ".docker",
    ".config/gcloud",
    ".config/doctl",
    ".config/gh",
    ".config/glab-cli",
    ".config/op",
    ".config/rclone",
    ".config/git/credentials",
    ".git-credentials",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".vault-token",
    ".terraform.d/credentials.tfrc.json",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".password-store",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".Xauthority",
    ".bash_history",
    ".zsh_history",
    ".mozilla",
    ".config/google-chrome",
    ".config/chromium",
    "Library/Keychains",
    "Library/Cookies",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Firefox",
];
const CREDENTIAL_VARIABLES: [&str; 4] =
    ["AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "XAUTHORITY"];

/// A tool, the variable that moves its folder, that folder in the user's home, and the caches in it.
/// No folder on the `PATH` is among them.
const CACHES: &[(&str, &str, &str, &[&str])] = &[
    ("cargo", "CARGO_HOME", ".cargo", &["registry", "git"]),
    ("npm", "npm_config_cache", ".npm", &[""]),
    ("pnpm", "PNPM_HOME", if cfg!(target_os = "macos") { "Library/pnpm" } else { ".local/share/pnpm" }, &["store"]),
    ("pnpm", "XDG_CACHE_HOME", CACHE, &["pnpm"]),
    ("yarn", "XDG_CACHE_HOME", CACHE, &["yarn"]),
    ("yarn", "YARN_GLOBAL_FOLDER", ".yarn/berry", &[""]),
    ("node", "XDG_CACHE_HOME", CACHE, &["node", "node-gyp"]),
    ("bun", "BUN_INSTALL", ".bun", &["install/cache"]),
    ("deno", "XDG_CACHE_HOME", CACHE, &["deno"]),
    ("python3", "XDG_CACHE_HOME", CACHE, &["pip"]),
    ("uv", "XDG_CACHE_HOME", ".cache", &["uv"]),
    ("poetry", "XDG_CACHE_HOME", CACHE, &["pypoetry"]),
    ("go", "GOPATH", "go", &["pkg"]),
    ("go", "XDG_CACHE_HOME", CACHE, &["go-build"]),
    ("java", "", ".m2", &["repository", "wrapper"]),
    ("java", "GRADLE_USER_HOME", ".gradle", &["caches", "daemon", "native", "wrapper", ".tmp"]),
    ("dotnet", "", ".nuget", &["packages"]),
    ("composer", "XDG_CACHE_HOME", CACHE, &["composer"]),
];
const CACHE: &str = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };

pub(super) fn named(variables: &Variables, name: &str) -> Option<PathBuf> {
    variables.get(OsStr::new(name)).map(PathBuf::from).filter(|path| path.is_absolute())
}

pub(super) fn user_home(variables: &Variables) -> Option<PathBuf> {
    named(variables, "HOME").or_else(std::env::home_dir)
}

pub(super) fn credentials(variables: &Variables) -> Vec<PathBuf> {
    let in_home = user_home(variables).into_iter().flat_map(|home| CREDENTIALS.iter().map(move |path| home.join(path)));
    in_home.chain(CREDENTIAL_VARIABLES.iter().filter_map(|name| named(variables, name))).collect()
}

/// An installed tool's cache is made if it is missing, since the tool could not make it from inside.
pub(super) fn caches(variables: &Variables) -> Vec<PathBuf> {
    let mut caches = Vec::new();
    for (tool, variable, usual, inner) in CACHES {
        let Some(folder) = named(variables, variable).or_else(|| Some(user_home(variables)?.join(usual))) else {
            continue;
        };
        let is_installed = || which::which_in(tool, variables.get(OsStr::new("PATH")), "/").is_ok();
        let usable = |cache: &PathBuf| cache.is_dir() || (is_installed() && std::fs::create_dir_all(cache).is_ok());
        caches.extend(inner.iter().map(|name| folder.join(name)).filter(usable));
    }
    caches
}

/// A tool's variable, its usual folder in the user's home, and the part of it that holds packages' sources.
const SOURCES: &[(&str, &str, &str)] = &[
    ("CARGO_HOME", ".cargo", "registry/src"),
    ("CARGO_HOME", ".cargo", "git/checkouts"),
    ("RUSTUP_HOME", ".rustup", "toolchains"),
    ("GOPATH", "go", "pkg/mod"),
    ("VIRTUAL_ENV", ".local", "lib"),
    ("CONDA_PREFIX", ".local", "lib"),
    ("PYENV_ROOT", ".pyenv", "versions"),
    ("NVM_DIR", ".nvm", "versions"),
    ("GEM_HOME", ".gem", "gems"),
    ("", ".local/share/uv", "python"),
    ("", ".cache/pypoetry", "virtualenvs"),
    ("", ".m2", "repository"),
    ("", ".nuget", "packages"),
];
const SYSTEM_SOURCES: [&str; 6] =
    ["/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/lib", "/usr/local/go", "/opt/homebrew/lib"];

/// Where dependencies' sources are, with links resolved. Every sandboxed command can read them.
pub fn dependency_folders() -> Vec<PathBuf> {
    let variables: Variables = std::env::vars_os().collect();
    let installed = SOURCES.iter().filter_map(|(variable, usual, inner)| {
        Some(named(&variables, variable).or_else(|| Some(user_home(&variables)?.join(usual)))?.join(inner))
    });
    installed.chain(SYSTEM_SOURCES.map(PathBuf::from)).filter_map(|folder| folder.canonicalize().ok()).collect()
}
