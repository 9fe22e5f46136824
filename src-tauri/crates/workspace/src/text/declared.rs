//! An encoding that is declared, and the forms in which a file declares its own.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_874, WINDOWS_1252, WINDOWS_1254};
use regex::bytes::Regex;

use super::encoding_named;

const WEB_PAGES: [&str; 8] = ["asp", "aspx", "htm", "html", "jsp", "php", "shtml", "xhtml"];
const SCRIPTS: [&str; 5] = ["py", "pyi", "pyw", "pyx", "rb"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Declared {
    pub encoding: &'static Encoding,
    /// As it is written.
    pub label: String,
    /// A new file starts with a BOM.
    pub has_bom: bool,
    /// encoding_rs takes ASCII and ISO-8859-1 for windows-1252, which has more characters.
    pub highest: char,
    /// It takes ISO-8859-9 and -11 for Windows code pages too, which have letters at the bytes 80 to 9F.
    is_narrower: bool,
}

impl Declared {
    /// An encoding that encoding_rs lacks, such as cp437, is good for ASCII only.
    pub fn named(label: &str) -> Self {
        let lower = label.to_ascii_lowercase();
        let ends = ["-bom", "-sig", "_sig", "-with-signature", "-unix", "-dos", "-mac"];
        let name = ends.iter().fold(lower.as_str(), |name, end| name.strip_suffix(end).unwrap_or(name));
        let (encoding, highest) = match encoding_named(name) {
            Err(_) => (UTF_8, '\u{7F}'),
            Ok(encoding) if name.contains("ascii") => (encoding, '\u{7F}'),
            Ok(encoding) if encoding == WINDOWS_1252 && !name.contains("1252") => (encoding, '\u{FF}'),
            Ok(encoding) => (encoding, char::MAX),
        };
        let is_narrower =
            [WINDOWS_874, WINDOWS_1254].contains(&encoding) && !name.contains("874") && !name.contains("1254");
        Self {
            encoding,
            label: label.into(),
            has_bom: lower.ends_with("-bom") || name == "utf-16",
            highest,
            is_narrower,
        }
    }

    /// `bytes` are those that encoding_rs gives `character`.
    pub fn has(&self, character: char, bytes: &[u8]) -> bool {
        character <= self.highest && !(self.is_narrower && matches!(bytes, [0x80..=0x9F]))
    }

    pub fn with_bom(self, has_bom: bool) -> Self {
        Self { has_bom: self.has_bom || has_bom, ..self }
    }

    /// As web browsers and editors take a name: Latin-1 means windows-1252, and an unknown one means nothing.
    pub fn loosely(self) -> Option<Self> {
        (!self.is_unknown()).then_some(Self { highest: char::MAX, is_narrower: false, ..self })
    }

    pub fn is_unknown(&self) -> bool {
        self.encoding == UTF_8 && self.highest.is_ascii()
    }

    /// What `head`, the start of the file at `path`, says of itself.
    pub fn in_file(path: &Path, head: &[u8]) -> Option<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let first_line = String::from_utf8_lossy(head.split(|byte| *byte == b'\n').next()?);
        let runs_as_script =
            first_line.starts_with("#!") && ["python", "ruby"].iter().any(|it| first_line.contains(it));
        let is_script = SCRIPTS.contains(&extension.as_str()) || runs_as_script;
        let label = |form: &Form| form.label(head);
        let strict = label(&XML).or_else(|| label(&EDITOR)).or_else(|| label(&SCRIPT).filter(|_| is_script));
        let of_page = || WEB_PAGES.contains(&extension.as_str()).then(|| HTML.label(&live_markup(head))).flatten();
        let declared = strict.or_else(|| label(&CSS).or_else(of_page).and_then(Self::loosely));
        // Text that can be read as ASCII is not UTF-16, whatever it says.
        declared.filter(|declared| declared.encoding.is_ascii_compatible())
    }
}

/// A pattern whose one group is the encoding's name.
struct Form(LazyLock<Option<Regex>>);

macro_rules! form {
    ($start:expr) => {
        Form(LazyLock::new(|| Regex::new(concat!("(?-u)", $start, r"([A-Za-z][\w.-]*\w)")).ok()))
    };
}

static XML: Form = form!(r#"\A<\?xml\s[^>]*?\bencoding\s*=\s*["']"#);
static CSS: Form = form!(r#"\A@charset\s+["']"#);
/// `charset` is an attribute, or follows the media type in one. In any other quoted value it is only a word.
static HTML: Form = form!(concat!(
    r#"(?i)<(?:meta\b|%@)(?:"[^"]*"|'[^']*'|[^>"'])*?\s"#,
    r#"(?:content(?:type)?\s*=\s*["']?\s*(?:[\w.+-]+/[\w.+-]+\s*;?\s*)?)?charset\s*=\s*["']?"#
));
/// Python and Ruby look in a comment on the first two lines, before any code.
static SCRIPT: Form = form!(r"\A(?:[ \t\r]*(?:#.*)?\n)??[ \t]*#.*?coding[:=][ \t]*");
/// Emacs and Vim.
static EDITOR: Form = form!(r"\A(?:.*\n)??.*?(?:-\*-.*?\bcoding:[ \t]*|\bvim?:.*?\b(?:fileencoding|fenc)=)");

/// A page without its comments and scripts, in which a tag declares nothing.
fn live_markup(page: &[u8]) -> Cow<'_, [u8]> {
    static INERT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?is-u)<!--.*?(?:-->|\z)|<%--.*?(?:--%>|\z)|<script\b.*?(?:</script|\z)").ok());
    INERT.as_ref().map_or(page.into(), |inert| inert.replace_all(page, &b""[..]))
}

impl Form {
    fn label(&self, head: &[u8]) -> Option<Declared> {
        let label = self.0.as_ref()?.captures(head)?.get(1)?;
        Some(Declared::named(&String::from_utf8_lossy(label.as_bytes())))
    }
}

/// Whether the file's format is UTF-8 wherever the file itself declares nothing else.
pub(crate) fn demands_utf8(file: &Path) -> bool {
    let extensions = ["go", "ipynb", "json", "jsonc", "jsonl", "py", "pyi", "rs", "toml", "xml", "yaml", "yml"];
    file.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
