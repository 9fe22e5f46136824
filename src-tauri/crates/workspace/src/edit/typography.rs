//! A quote may have `'` for the file's `’`, or the other way round. What the edit keeps of it gets the file's characters.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::hint;
use super::lines::cut;
use super::loose::plain_form;
use super::tokens::{Line, Setting};

/// `old` and `new` in the file's characters. `found` is where `old` stands in `text`, loosely.
pub(super) fn respell(text: &str, found: &Range<usize>, old: &str, new: &str) -> Result<[String; 2]> {
    let real = cut(text, found.clone());
    if real.is_ascii() && old.is_ascii() {
        return Ok([old.into(), new.into()]);
    }
    respelled(real, old, new).ok_or_else(|| {
        let message = format!(
            "has other quotation marks, dashes or dots there than the quote, so it is not certain which the new \
             text should have. Copy the file's own characters, such as ’ or “, into the old text and wherever they \
             stay in the new\n{}",
            hint::real_lines(text, found)
        );
        Error::new(ErrorCode::NoMatch, message)
    })
}

fn respelled(real: &str, old: &str, new: &str) -> Option<[String; 2]> {
    let [real_lines, old_lines, new_lines] =
        [real, old, new].map(|side| side.split('\n').map(Line::of).collect::<Vec<_>>());
    let forms: Vec<&str> = real_lines.iter().flat_map(|line| line.tokens.iter().copied()).collect();
    let typed: Vec<&str> = old_lines.iter().flat_map(|line| line.tokens.iter().copied()).collect();
    if forms.len() != typed.len() {
        return (forms.concat() == typed.concat()).then(|| [old.into(), new.into()]);
    }
    let quote = Quoted::of(&old_lines, &typed, &forms);
    // Such an edit may be meant to change those very characters.
    if old == new && !quote.mistyped.is_empty() {
        return None;
    }
    let new_forms = quote.forms_for(&new_lines)?;
    let spaces = special_spaces(&real_lines);
    Some([write(&old_lines, &forms, &spaces), write(&new_lines, &new_forms, &spaces)])
}

/// The tokens of a quote, each known by its position in the whole of it.
#[derive(Default)]
struct Quoted<'a> {
    typed: &'a [&'a str],
    /// The same tokens as the file has them.
    forms: &'a [&'a str],
    /// The marks that stand for another somewhere, as they were typed.
    mistyped: HashSet<&'a str>,
    /// The file's form of each word that was typed in another normal form.
    words: HashMap<&'a str, &'a str>,
    /// Where a line starts. None if two lines were typed alike and differ in the file.
    lines: HashMap<&'a [&'a str], Option<usize>>,
    /// Likewise for a mark.
    marks: HashMap<Setting<'a>, Option<usize>>,
}

impl<'a> Quoted<'a> {
    fn of(lines: &'a [Line<'a>], typed: &'a [&'a str], forms: &'a [&'a str]) -> Self {
        let mut quote = Self { typed, forms, ..Self::default() };
        for (&token, &form) in typed.iter().zip(forms).filter(|(token, form)| token != form) {
            if token.starts_with(|c| "'\"-<>.…".contains(plain_form(c))) {
                quote.mistyped.insert(token);
            } else {
                quote.words.insert(token, form);
            }
        }
        let mut start = 0;
        for line in lines {
            let own = |start: usize| &forms[start..start + line.tokens.len()];
            let first = quote.lines.entry(&line.tokens).or_insert(Some(start));
            *first = first.filter(|first| own(*first) == own(start));
            let mut region = None;
            for (at, form) in own(start).iter().enumerate() {
                if quote.mistyped.contains(line.tokens[at]) {
                    for setting in line.settings(at, region) {
                        let first = quote.marks.entry(setting).or_insert(Some(start + at));
                        *first = first.filter(|first| forms[*first] == *form);
                    }
                }
                region = line.region_after(at, form, region);
            }
            start += line.tokens.len();
        }
        quote
    }

    /// The file's form of each token of the new text. None if one is in doubt.
    fn forms_for(&self, lines: &'a [Line<'a>]) -> Option<Vec<&'a str>> {
        let mut forms = Vec::new();
        let mut trace = Trace::default();
        for line in lines {
            if let Some(start) = self.lines.get(line.tokens.as_slice()) {
                let own = (*start)?..(*start)? + line.tokens.len();
                trace.in_whole_lines.extend(own.clone());
                forms.extend(&self.forms[own]);
            } else {
                forms.extend(self.changed_line(line, &mut trace)?);
            }
        }
        for (at, token) in self.typed.iter().enumerate().filter(|(at, token)| self.forms[*at] != **token) {
            let uses = usize::from(trace.in_whole_lines.contains(&at)) + trace.uses.get(&at).unwrap_or(&0);
            // A mark that seems to be gone may be one of those that seem new. One that is there twice may be code.
            if uses > 1 || (uses == 0 && trace.new_marks.contains(token)) {
                return None;
            }
        }
        Some(forms)
    }

    fn changed_line(&self, line: &'a Line<'a>, trace: &mut Trace<'a>) -> Option<Vec<&'a str>> {
        let mut forms = Vec::new();
        let mut region = None;
        let mut new_marks = HashSet::new();
        let mut paired_marks = HashSet::new();
        for (at, &token) in line.tokens.iter().enumerate() {
            let mut form = self.words.get(token).copied().unwrap_or(token);
            if self.mistyped.contains(token) {
                let settings = line.settings(at, region);
                let known = settings.iter().filter_map(|setting| self.marks.get(setting).copied());
                let sources: Vec<usize> = known.collect::<Option<_>>()?;
                if let Some(&source) = sources.first() {
                    form = self.forms[source];
                    *trace.uses.entry(source).or_default() += 1;
                } else {
                    new_marks.insert(token);
                }
                if sources.iter().any(|source| self.forms[*source] != form) {
                    return None;
                }
                if form != token && !line.is_inside_word(at) {
                    paired_marks.insert(token);
                }
            }
            region = line.region_after(at, form, region);
            forms.push(form);
        }
        // A curly quote must not get a straight partner.
        let is_certain = paired_marks.is_disjoint(&new_marks);
        trace.new_marks.extend(new_marks);
        is_certain.then_some(forms)
    }
}

/// What has become of the quote's tokens in the new text.
#[derive(Default)]
struct Trace<'a> {
    in_whole_lines: HashSet<usize>,
    /// How often each mark is in a changed line.
    uses: HashMap<usize, usize>,
    /// Those that come from no place in the quote.
    new_marks: HashSet<&'a str>,
}

/// Gaps such as a no-break space, by the tokens around them.
type Spaces<'a> = HashMap<[&'a str; 2], &'a str>;

fn special_spaces<'a>(lines: &[Line<'a>]) -> Spaces<'a> {
    let mut spaces = Spaces::new();
    for line in lines {
        for (pair, gap) in line.tokens.windows(2).zip(line.gaps.iter().skip(1)) {
            let known = spaces.entry([pair[0], pair[1]]).or_insert(gap);
            if known != gap {
                *known = " ";
            }
        }
    }
    spaces.retain(|_, gap| !gap.is_ascii());
    spaces
}

/// `forms` takes the place of the lines' tokens.
fn write(lines: &[Line], forms: &[&str], spaces: &Spaces) -> String {
    let mut forms = forms.iter();
    let mut written = Vec::new();
    for line in lines {
        let mut text = String::new();
        let mut last = "";
        for (gap, form) in line.gaps.iter().zip(&mut forms) {
            text += spaces.get(&[last, form]).filter(|_| *gap == " ").unwrap_or(gap);
            text += form;
            last = form;
        }
        written.push(text + line.trail);
    }
    written.join("\n")
}
