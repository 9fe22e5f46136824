//! Joins a page's glyphs into words and lines, in the order in which they are drawn.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use kurbo::{Affine, BezPath, Point, Vec2};
use unicode_bidi::{Direction, ParagraphBidiInfo, get_base_direction};
use unicode_normalization::UnicodeNormalization;

use super::unmapped::Unmapped;

/// The size of a font in a glyph's own units.
const EM: f64 = 1_000.0;
/// In ems: the least gap between two words, and the least step to the side or back that starts a line.
const WORD_GAP: f64 = 0.14;
const LINE_GAP: f64 = 0.6;
const STEP_BACK: f64 = 3.0;
/// Raised text is at least this many ems up, and has at most this share of the size.
const RISE: f64 = 0.2;
const RAISED_SIZE: f64 = 0.85;

pub(super) struct PageText<'a, 'pdf> {
    unmapped: &'a mut Unmapped<'pdf>,
    pub undecoded: usize,
    pub has_images: bool,
    text: String,
    last_glyph: Option<Stretch>,
    /// Where the last run began, and its length. Outlined text is drawn twice.
    last_run: Option<(Point, usize)>,
}

/// Where a glyph lies on the page.
struct Stretch {
    start: Point,
    end: Point,
    /// One em in the direction of writing.
    forward: Vec2,
    /// One em towards the glyph's top.
    up: Vec2,
}

impl<'a, 'pdf> PageText<'a, 'pdf> {
    pub fn new(unmapped: &'a mut Unmapped<'pdf>) -> Self {
        Self { unmapped, undecoded: 0, has_images: false, text: String::new(), last_glyph: None, last_run: None }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.text.lines().map(str::trim).filter(|line| !line.is_empty()).map(in_reading_order)
    }

    fn add(&mut self, glyph: &Glyph, stretch: Stretch) {
        let gap = self.last_glyph.as_ref().and_then(|last| last.gap_to(&stretch));
        match gap {
            Some(' ') if self.text.ends_with(' ') => {}
            // Else a million would be 106.
            Some('^') if !self.text.ends_with(|c: char| c.is_ascii_digit()) => {}
            gap => self.text.extend(gap),
        }
        self.last_glyph = Some(stretch);
        let text = match (glyph.as_unicode(), glyph) {
            (None, Glyph::Outline(outline)) => self.unmapped.text_of(outline),
            (text, _) => text,
        };
        let characters: Vec<char> = match text {
            Some(BfString::Char(character)) => vec![character],
            Some(BfString::String(text)) if is_right_to_left(&text) => text.chars().rev().collect(),
            Some(BfString::String(text)) => text.chars().collect(),
            None => vec![char::REPLACEMENT_CHARACTER],
        };
        for character in characters {
            if character.is_whitespace() {
                self.text.extend((!self.text.ends_with(' ')).then_some(' '));
            } else if character.is_control() || character == char::REPLACEMENT_CHARACTER {
                self.undecoded += 1;
                self.text.push(char::REPLACEMENT_CHARACTER);
            } else {
                self.text.push(character);
            }
        }
    }
}

impl Stretch {
    fn of(glyph: &Glyph, transform: Affine, mode: WritingMode) -> Self {
        let width = match glyph {
            Glyph::Outline(outline) => outline.advance_width(),
            Glyph::Type3(drawn) => drawn.advance_width(),
        };
        let (direction, advance) = match mode {
            WritingMode::Vertical => (Point::new(0.0, -EM), 1.0),
            WritingMode::Horizontal => (Point::new(EM, 0.0), width.map_or(0.5, |width| f64::from(width) / EM)),
        };
        let start = transform * Point::ORIGIN;
        let forward = transform * direction - start;
        Self { start, end: start + forward * advance, forward, up: transform * Point::new(0.0, EM) - start }
    }

    /// The space or line break between this glyph and the next, or `^` if that is raised.
    fn gap_to(&self, next: &Self) -> Option<char> {
        let step = next.start - self.end;
        let em = self.forward.length().max(next.forward.length());
        let along = step.dot(self.forward.normalize()) / em;
        let aside = step.cross(self.forward.normalize()).abs() / em;
        if aside > LINE_GAP || along < -STEP_BACK {
            return Some('\n');
        }
        if along > WORD_GAP {
            return Some(' ');
        }
        let is_smaller = next.up.length() < self.up.length() * RAISED_SIZE;
        (is_smaller && step.dot(self.up) > self.up.length_squared() * RISE).then_some('^')
    }
}

fn is_right_to_left(text: &str) -> bool {
    get_base_direction(text) == Direction::Rtl
}

/// Hebrew and Arabic are drawn from left to right too. Ligatures and joined letter forms become plain letters.
fn in_reading_order(line: &str) -> String {
    let reordered = ParagraphBidiInfo::new(line, None).reorder_line(0..line.len());
    let mut plain = String::new();
    for character in reordered.chars() {
        match character {
            '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => plain.extend(character.nfkc()),
            _ => plain.push(character),
        }
    }
    plain
}

impl<'a> Device<'a> for PageText<'_, '_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let this_run = (props.transform * first.transform() * Point::ORIGIN, run.glyphs().len());
        let is_repeat = self.last_run.replace(this_run) == Some(this_run);
        if is_repeat {
            return;
        }
        for glyph in run.glyphs() {
            self.add(glyph, Stretch::of(glyph, props.transform * glyph.transform(), run.writing_mode()));
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_images = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
