//! The little that edits need to know of a file's language, told by its name.

use std::path::Path;

const BRACED: &str = "c cc cjs cpp cs css cts cxx dart go h hpp java js json jsonc jsx kt kts less m mjs mts php proto \
                      rs scss swift ts tsx zig";
const INDENTED: &str = "coffee gd hs nim py pyi pyx sass yaml yml";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Syntax {
    /// Brackets make the blocks, so indentation is only a matter of looks.
    Braced,
    Indented,
    Markdown,
    /// Sections start with a name in square brackets.
    Sectioned,
    /// A Dockerfile, whose stages start with `FROM`.
    Staged,
    Sql,
    /// Its indentation may have a meaning.
    Unknown,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_staged = name.split('.').any(|part| matches!(part, "dockerfile" | "containerfile"));
        match extension.as_str() {
            "md" | "markdown" | "mdx" => Self::Markdown,
            "sql" => Self::Sql,
            "toml" | "ini" | "cfg" => Self::Sectioned,
            _ if has_extension(path, BRACED) => Self::Braced,
            _ if has_extension(path, INDENTED) => Self::Indented,
            _ if is_staged => Self::Staged,
            _ => Self::Unknown,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Braced | Self::Indented | Self::Sectioned)
    }
}

pub(super) fn is_makefile(path: &Path) -> bool {
    has_extension(path, "mk") || ["GNUmakefile", "Makefile", "makefile"].iter().any(|name| path.ends_with(name))
}

/// `extensions` has spaces between them.
pub(super) fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|own| extensions.split(' ').any(|known| own.eq_ignore_ascii_case(known)))
}
