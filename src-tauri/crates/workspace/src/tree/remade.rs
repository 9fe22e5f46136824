//! What a build makes anew, and so is nobody's work.

use std::ffi::OsStr;
use std::path::Path;

use crate::FileSystemService;
use crate::ignoring::Rules;

const CACHE_NAMES: &str = "node_modules bower_components site-packages __pycache__ __pypackages__ .pytest_cache .mypy_cache \
    .ruff_cache .pytype .hypothesis .benchmarks .tox .nox .eggs .gradle .next .nuxt .turbo .parcel-cache .svelte-kit \
    .angular .vite .pnpm-store .dart_tool .zig-cache .stack-work .sass-cache DerivedData";
/// A folder that holds one of these is a cache, a conda environment or a build's own folder, whatever its name.
const CACHE_MARKS: [&str; 3] = ["CACHEDIR.TAG", "conda-meta", ".rustc_info.json"];
/// A virtual environment can be made in a folder that holds other things. Then only its packages are a cache.
const ENVIRONMENT_NAMES: &str = "pyvenv.cfg bin lib lib64 include share etc man Scripts Lib Include CACHEDIR.TAG \
    .gitignore .lock .DS_Store";
/// People also keep data under these names, so such folders are covered, and only shown folded.
const OUTPUT_NAMES: &str = "dist build out target obj bin coverage htmlcov _build _site .cache";

fn is_among(name: &OsStr, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| name == listed)
}

pub(super) fn is_cache(full: &Path) -> bool {
    if full.join("pyvenv.cfg").symlink_metadata().is_ok() {
        return full
            .read_dir()
            .is_ok_and(|entries| entries.flatten().all(|entry| is_among(&entry.file_name(), ENVIRONMENT_NAMES)));
    }
    full.file_name().is_some_and(|name| is_among(name, CACHE_NAMES))
        || CACHE_MARKS.iter().any(|mark| full.join(mark).symlink_metadata().is_ok())
}

impl FileSystemService {
    /// Whether a build makes the folder anew, going by its name and by what is in it.
    pub fn is_cache(&self, folder: &Path) -> bool {
        is_cache(&self.root().join(folder))
    }

    /// Whether the folder is a cache by its name, or is ignored and named as builds name their output.
    pub fn is_build_output(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default();
        if !is_among(name, CACHE_NAMES)
            && !is_among(name, OUTPUT_NAMES)
            && !name.as_encoded_bytes().ends_with(b".egg-info")
        {
            return false;
        }
        let full = self.root().join(folder);
        let parent = full.parent().unwrap_or(&full);
        let rules = Rules::above(parent).entering(parent, |name| parent.join(name).exists());
        name == "__pycache__" || rules.ignores(&full, true)
    }
}
