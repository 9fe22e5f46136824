//! A text file that is being edited, and the encoding and line ends in which it will be written.

use std::path::PathBuf;

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};

use super::pending::{History, Pending};
use crate::text::{Choice, Declared, Document, Doubt, Format, LineEnds, Sample, Splice, Unwritten, conventions};
use crate::{EncodingSource, FileSystemService};

/// The encoding in which whoever edits the file has seen it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReadAs {
    Unread,
    /// As the viewer shows it.
    ByUser,
    Chosen(&'static Encoding),
    Named(&'static Encoding),
}

pub(super) struct Content {
    document: Document,
    pending: Pending,
    choice: Choice,
    file: PathBuf,
    /// The file is all ASCII, and so gets whichever encoding its new text declares.
    is_undecided: bool,
    /// An edit may not make the file's declaration of its encoding untrue.
    checks_declaration: bool,
}

impl Content {
    /// None for a file that can't be edited as text. `file` is absolute.
    pub fn open(
        files: &FileSystemService,
        file: PathBuf,
        bytes: Vec<u8>,
        read_as: ReadAs,
        unwritten: &Unwritten,
    ) -> Option<Self> {
        let sample = Sample::of(&bytes);
        let own = files.choose(&file, &sample);
        let is_plain = own.as_ref().is_some_and(|it| it.source != EncodingSource::File) && crate::is_text(&bytes);
        let is_undecided = is_plain && sample.is_ascii() && !matches!(read_as, ReadAs::Named(_));
        let choice = if is_undecided {
            let around = files.choose_around(&file, &sample, unwritten);
            match read_as {
                // An earlier edit has removed the last text that showed the encoding.
                ReadAs::Chosen(encoding) if encoding.is_ascii_compatible() && around.is_for_lack_of_another(&file) => {
                    Choice::of(Format { encoding, bom: 0 }, EncodingSource::Content)
                }
                _ => around,
            }
        } else {
            as_read(own, &bytes, &sample, read_as)?
        };
        // In ISO-2022-JP a byte's meaning depends on all before it, so nothing can be spliced in.
        if choice.format.encoding == ISO_2022_JP {
            return None;
        }
        let declared_end = conventions(&file, unwritten).into_iter().find_map(|it| it.line_end);
        let line_ends = match declared_end {
            _ if read_as == ReadAs::ByUser => LineEnds::Literal,
            None if bytes.is_empty() => LineEnds::Literal,
            end => LineEnds::Following(end.unwrap_or("\n")),
        };
        let format = if bytes.is_empty() { choice.format.bare() } else { choice.format };
        let document = Document::new(bytes, format, line_ends);
        let pending = Pending::new(document.text.clone());
        Some(Self { document, pending, choice, file, is_undecided, checks_declaration: read_as != ReadAs::ByUser })
    }

    pub fn empty() -> Self {
        let document = Document::new(Vec::new(), Format::UTF_8, LineEnds::Literal);
        let choice = Choice::of(Format::UTF_8, EncodingSource::Content);
        let pending = Pending::new(String::new());
        Self { document, pending, choice, file: PathBuf::new(), is_undecided: false, checks_declaration: false }
    }

    /// The same text as that of a new file, in the encoding and line ends that hold once `unwritten` is written.
    pub fn anew(&self, files: &FileSystemService, unwritten: &Unwritten) -> Option<Self> {
        let mut content = Self::open(files, self.file.clone(), Vec::new(), ReadAs::Unread, unwritten)?;
        content.apply(&[Splice { range: 0..0, text: content.in_own_form(self.text()) }]);
        Some(Self { checks_declaration: self.checks_declaration, ..content })
    }

    pub fn take_any_declaration(&mut self) {
        self.checks_declaration = false;
    }

    /// None before the first edit.
    pub fn history(&self) -> Option<History<'_>> {
        (!self.pending.is_untouched()).then_some(History { first_text: &self.document.text, pending: &self.pending })
    }

    pub fn text(&self) -> &str {
        &self.pending.text
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.choice.format.encoding
    }

    pub fn is_doubtful(&self) -> bool {
        self.choice.doubt.is_some()
    }

    pub fn apply(&mut self, splices: &[Splice]) {
        self.pending.apply(splices);
    }

    /// A whole new text, with the final newline of the present one or its lack.
    pub fn in_own_form(&self, text: &str) -> String {
        let old = self.text();
        let mut text = match self.document.line_ends {
            LineEnds::Literal => text.to_owned(),
            LineEnds::Following(_) => text.replace("\r\n", "\n"),
        };
        if self.document.bytes.is_empty() {
            return text;
        }
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        match (old.ends_with('\n'), text.ends_with('\n')) {
            (true, false) if !text.is_empty() => text.push('\n'),
            (false, true) if !old.is_empty() => drop(text.pop()),
            _ => {}
        }
        text
    }

    /// The file's bytes after the edits, and their encoding.
    pub fn encoded(&self) -> Result<(Vec<u8>, &'static Encoding)> {
        let text = self.text();
        let sample = Sample::of(text.as_bytes());
        let declared = self.is_undecided.then(|| Declared::in_file(&self.file, &sample.head)).flatten();
        let is_other = |declared: &Declared| declared.encoding != self.encoding() || self.choice.format.bom == 0;
        let choice = declared.filter(is_other).map_or_else(|| self.choice.clone(), |it| Choice::declared(it, &sample));
        let Document { bytes, format, line_ends, .. } = &self.document;
        let splices = self.pending.splices();
        if choice.format == *format {
            let after = self.document.spliced(&splices, &choice)?;
            self.check_declaration(&after)?;
            return Ok((after, format.encoding));
        }
        // A BOM before `#!` would keep a script from running.
        let takes_bom =
            choice.format.bom > 0 && !text.is_empty() && !text.starts_with('\u{FEFF}') && !text.starts_with("#!");
        let (bytes, format) =
            if takes_bom { (choice.format.bom_bytes(), choice.format) } else { (bytes.clone(), choice.format.bare()) };
        Ok((Document::new(bytes, format, *line_ends).spliced(&splices, &choice)?, format.encoding))
    }

    /// Bytes outside an edit never change, so a new declaration does not convert the file.
    fn check_declaration(&self, after: &[u8]) -> Result<()> {
        let Document { bytes, format, .. } = &self.document;
        if !self.checks_declaration || self.is_undecided || format.bom > 0 {
            return Ok(());
        }
        let declared = |bytes| Declared::in_file(&self.file, &Sample::of(bytes).head);
        let (old, new) = (declared(bytes), declared(after));
        let encoding = |declared: &Option<Declared>| declared.as_ref().map(|it| it.encoding);
        let taken_for = Format { encoding: encoding(&new).unwrap_or(UTF_8), bom: 0 };
        if encoding(&old) == encoding(&new) || taken_for.decode(after) == format.decode(after) {
            return Ok(());
        }
        let claim = new.map_or("no longer say so".into(), |new| format!("say that it is in {}", new.label));
        let message = format!(
            "is in {}, and would {claim}, so its text would be misread. An edit converts no bytes. \
             Convert the file with a command such as iconv first, or set `verbatim` to true",
            format.encoding.name()
        );
        Err(Error::new(ErrorCode::EncodingError, message))
    }
}

/// Edits are matched against the text as it was seen. `own` is what Belay would choose now.
fn as_read(own: Option<Choice>, bytes: &[u8], sample: &Sample, read_as: ReadAs) -> Option<Choice> {
    let (ReadAs::Chosen(seen) | ReadAs::Named(seen)) = read_as else {
        return own.map(|own| Choice { doubt: own.doubt.filter(|_| read_as != ReadAs::ByUser), ..own });
    };
    let told = Choice::of(Format::told(bytes, seen), EncodingSource::Content);
    let is_named = matches!(read_as, ReadAs::Named(_));
    Some(match own {
        None => told,
        Some(own) if own.format.encoding == seen => Choice { doubt: own.doubt.filter(|_| !is_named), ..own },
        Some(own) if is_named && own.source != EncodingSource::File => {
            Choice { doubt: own.doubt_of(seen, sample), ..told }
        }
        Some(own) if bytes.is_ascii() && seen.is_ascii_compatible() && own.format.encoding.is_ascii_compatible() => own,
        Some(own) if matches!(own.source, EncodingSource::File | EncodingSource::Default) => {
            Choice { overruled_by: Some(own.format.encoding), ..told }
        }
        Some(own) => Choice { doubt: Some(Doubt { rival: Some(own.format.encoding) }), ..told },
    })
}
