//! Which encoding a file in the workspace has: what the user set, then what the project declares, and last a guess.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::{Encoding, UTF_8};
use serde::Serialize;
use ts_rs::TS;

use super::guess::{Doubt, Evidence};
use super::project::{Unwritten, conventions};
use super::{Declared, Format, Sample, demands_utf8, encoding_named, is_text};
use crate::{FileSystemService, Place};

/// How a text file is read and written.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileEncoding {
    pub name: String,
    pub source: EncodingSource,
    /// The agent writes no new text on it but ASCII.
    pub doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EncodingSource {
    /// A BOM, or text that is UTF-8.
    Content,
    /// The user set it for this file.
    File,
    /// The file itself, `.gitattributes` or `.editorconfig` names it.
    Declared,
    /// `defaultEncoding` in the settings.
    Default,
    Guess,
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    /// For a file with no bytes yet, `bom` is that of the BOM that it will get.
    pub format: Format,
    pub source: EncodingSource,
    pub doubt: Option<Doubt>,
    pub declared: Option<Declared>,
    /// The other encoding that the user has set, for a file that the model read in this one.
    pub overruled_by: Option<&'static Encoding>,
}

impl FileSystemService {
    pub fn encoding(&self, path: &str) -> Result<FileEncoding> {
        let place = self.place(path)?;
        let Choice { format, source, doubt, .. } = self.text_choice(&place, &self.text_bytes(&place)?)?;
        Ok(FileEncoding { name: format.encoding.name().into(), source, doubtful: doubt.is_some() })
    }

    pub(crate) fn text_choice(&self, place: &Place, bytes: &[u8]) -> Result<Choice> {
        self.choose(&place.full(), &Sample::of(bytes)).ok_or_else(|| {
            Error::new(ErrorCode::EncodingError, format!("{} is not text. Open it with another program.", place.name()))
        })
    }

    /// None for a binary file. `file` is absolute.
    pub(crate) fn choose(&self, file: &Path, sample: &Sample) -> Option<Choice> {
        if let Some((encoding, bom)) = Encoding::for_bom(&sample.head) {
            return is_text(&sample.head).then(|| Choice::of(Format { encoding, bom }, EncodingSource::Content));
        }
        if let Some(encoding) = self.set_encoding(file) {
            return Some(Choice::of(Format { encoding, bom: 0 }, EncodingSource::File));
        }
        let unwritten = &Unwritten::new();
        if !is_text(&sample.head) {
            let mut in_project = conventions(file, unwritten).into_iter().filter_map(|it| it.encoding);
            let is_wide = |it: &Declared| !it.encoding.is_ascii_compatible() && infer::get(&sample.head).is_none();
            return in_project.find(is_wide).map(|declared| Choice::declared(declared, sample));
        }
        let own = Declared::in_file(file, &sample.head).and_then(|own| Choice::if_borne_out(own, sample));
        Some(own.unwrap_or_else(|| self.choose_around(file, sample, unwritten)))
    }

    /// For a text that says nothing of itself.
    pub(crate) fn choose_around(&self, file: &Path, sample: &Sample, unwritten: &Unwritten) -> Choice {
        let mut in_project = conventions(file, unwritten).into_iter().filter_map(|it| it.encoding);
        if let Some(choice) = in_project.find_map(|declared| Choice::if_borne_out(declared, sample)) {
            return choice;
        }
        let settings = self.settings();
        let default = settings.default_encoding.filter(|_| !(sample.is_ascii() && demands_utf8(file)));
        if let Some(encoding) = Format::without_guess(sample, default) {
            let is_default = Some(encoding) == default;
            let source = if is_default { EncodingSource::Default } else { EncodingSource::Content };
            return Choice::of(Format { encoding, bom: 0 }, source);
        }
        let hint = || self.neighbours.hint(self.root(), file).unwrap_or_else(|| settings.locale.clone());
        let (encoding, doubt) = Evidence::of(&sample.body).weigh(hint);
        Choice { doubt, ..Choice::of(Format { encoding, bom: 0 }, EncodingSource::Guess) }
    }

    /// Whether a file in which a chat has used the encoding `earlier` says too little to show that by itself.
    /// `is_settled` means that `earlier` was no guess.
    pub(crate) fn needs_reminder(&self, file: &Path, sample: &Sample, earlier: &str, is_settled: bool) -> bool {
        let (Some(own), Ok(earlier)) = (self.choose(file, sample), encoding_named(earlier)) else { return false };
        if own.format.encoding == earlier || !earlier.is_ascii_compatible() {
            return false;
        }
        if sample.is_ascii() {
            return own.is_for_lack_of_another(file);
        }
        let is_weak = || own.doubt.is_some() || !Evidence::of(&sample.body).is_plenty();
        is_settled && own.source == EncodingSource::Guess && own.doubt_of(earlier, sample).is_none() && is_weak()
    }

    /// What the user set for the file at `path` in the workspace, or else for all files.
    pub fn encoding_setting(&self, path: &Path) -> Option<&'static str> {
        let settings = self.settings();
        settings.file_encodings.get(path).copied().or(settings.default_encoding).map(Encoding::name)
    }

    /// What the user set for this one file.
    pub(crate) fn set_encoding(&self, file: &Path) -> Option<&'static Encoding> {
        self.settings().file_encodings.get(file.strip_prefix(self.root()).ok()?).copied()
    }
}

impl Choice {
    pub fn of(format: Format, source: EncodingSource) -> Self {
        Self { format, source, doubt: None, declared: None, overruled_by: None }
    }

    pub fn declared(declared: Declared, sample: &Sample) -> Self {
        let format = Format { encoding: declared.encoding, bom: 0 };
        let bom = if declared.has_bom && sample.head.is_empty() { format.bom_bytes().len() } else { 0 };
        Self { declared: Some(declared), ..Self::of(Format { bom, ..format }, EncodingSource::Declared) }
    }

    /// For an ASCII file: whether it counts as UTF-8 only because nothing asks for any encoding.
    pub fn is_for_lack_of_another(&self, file: &Path) -> bool {
        self.source == EncodingSource::Content && self.format == Format::UTF_8 && !demands_utf8(file)
    }

    /// None if the file's bytes can't be in that encoding. A declaration outlives many a conversion.
    fn if_borne_out(declared: Declared, sample: &Sample) -> Option<Self> {
        let encoding = declared.encoding;
        let holds = match encoding {
            _ if !encoding.is_ascii_compatible() => sample.head.is_empty(),
            _ if sample.is_ascii() => true,
            _ if declared.highest.is_ascii() => false,
            _ if encoding == UTF_8 => sample.is_mostly_utf8(),
            _ if sample.is_mostly_utf8() => return Self::if_both_fit(declared, sample),
            _ => sample.nearly_fits(encoding),
        };
        holds.then(|| Self::declared(declared, sample))
    }

    fn if_both_fit(declared: Declared, sample: &Sample) -> Option<Self> {
        let encoding = declared.encoding;
        let (choice, rival) = match sample.may_be_utf8_by_chance(encoding) {
            true => (Self::declared(declared, sample), UTF_8),
            false => (Self::of(Format::UTF_8, EncodingSource::Guess), encoding),
        };
        sample.fits(encoding).then_some(Self { doubt: Some(Doubt { rival: Some(rival) }), ..choice })
    }

    /// Some if the file's bytes speak for this choice, and against the encoding that a read has `named`.
    pub fn doubt_of(&self, named: &'static Encoding, sample: &Sample) -> Option<Doubt> {
        let own = self.format.encoding;
        if Format::told(&sample.head, named).encoding == own || sample.is_ascii() {
            return None;
        }
        let is_contradicted = match own {
            _ if self.format.bom > 0 || self.source == EncodingSource::File => true,
            _ if !named.is_ascii_compatible() => false,
            _ if own == UTF_8 => sample.fits(own) && !(sample.may_be_utf8_by_chance(named) && sample.fits(named)),
            _ if !sample.nearly_fits(own) => false,
            _ if named == UTF_8 => !sample.is_mostly_utf8(),
            // Nearly any bytes are valid in a single-byte encoding.
            _ => {
                !own.is_single_byte() && self.doubt.is_none() && (named.is_single_byte() || !sample.nearly_fits(named))
            }
        };
        is_contradicted.then_some(Doubt { rival: Some(own) })
    }

    /// What the model is told of a doubt, when it reads the file and when its edit is refused.
    pub fn warning(&self) -> Option<String> {
        let rival = self.doubt?.rival.map(|rival| format!(", and may be in {}", rival.name())).unwrap_or_default();
        Some(format!("was read as {}, which is not certain{rival}", self.format.encoding.name()))
    }

    /// `letters` are those that an edit adds, that are not ASCII, and that the file does not have yet.
    pub fn check(&self, letters: &str) -> Result<()> {
        let encoding = self.format.encoding;
        let refusal = |message| Err(Error::new(ErrorCode::EncodingError, message));
        if let Some(set) = self.overruled_by.filter(|_| !letters.is_empty()) {
            return refusal(format!(
                "was read as {}, but the user has set {} for it, so new text that is not ASCII would be garbled. \
                 Read it again with no `encoding`, then repeat the edit",
                encoding.name(),
                set.name()
            ));
        }
        if let Some(warning) = self.warning().filter(|_| self.doubt.is_some_and(|it| !it.allows(letters, encoding))) {
            return refusal(format!(
                "{warning}, so new text that is not ASCII could be garbled. Read it with the `encoding` in which \
                 its text makes sense and repeat the edit, or ask the user to set the encoding in the file viewer"
            ));
        }
        let lacks = |c: &char| match self.format.encode(c.encode_utf8(&mut [0; 4])) {
            Ok(bytes) => self.declared.as_ref().is_some_and(|declared| !declared.has(*c, &bytes)),
            Err(_) => true,
        };
        let Some(lacking) = letters.chars().find(lacks) else { return Ok(()) };
        let name = match &self.declared {
            Some(declared) if declared.is_unknown() => {
                let label = &declared.label;
                return refusal(format!(
                    "is declared to be in {label}, in which Belay writes only ASCII. Use an escape for {lacking}"
                ));
            }
            Some(declared) => format!("is declared to be in {}", declared.label),
            None => format!("is in {}", encoding.name()),
        };
        let or_read = if self.source == EncodingSource::Guess { ", or read it with its right `encoding`" } else { "" };
        let code = u32::from(lacking);
        refusal(format!("{name}, which has no {lacking} (U+{code:04X}). Use an escape or another character{or_read}"))
    }
}
