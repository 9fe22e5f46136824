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
    /// Its indentation may have a meaning.
    Unknown,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_among = |extensions: &str| extensions.split(' ').any(|known| known == extension);
        match extension.as_str() {
            "md" | "markdown" | "mdx" => Self::Markdown,
            "toml" | "ini" | "cfg" => Self::Sectioned,
            _ if is_among(BRACED) => Self::Braced,
            _ if is_among(INDENTED) => Self::Indented,
            _ => Self::Unknown,
        }
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Braced | Self::Indented | Self::Sectioned)
    }
}
