//! All the lines that a file has had, in one order, and where the lines of a new version go among them.

use std::ops::Range;

use super::version::{Role, Token};
use super::{Stretch, compare, stretches};

/// Lines that were hidden come back, rather than being new, if they are all of a new stretch or this many.
const MIN_REVIVED_LINES: usize = 3;

pub(super) struct Line {
    pub role: Role,
    pub bytes: Box<[u8]>,
    /// The latest version that has it, and its number there.
    pub version: usize,
    pub number: usize,
    /// It was there before any piece.
    pub is_original: bool,
    /// The pieces that show or hide it, oldest first.
    events: Vec<(usize, bool)>,
}

/// One place that one change touched.
pub(super) struct Piece {
    pub run: usize,
    /// Line numbers in the versions before and after the change.
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// No stored change made it, so it is never turned off but by an overwrite.
    pub is_outside: bool,
    /// Its lines went to another place, or came from one.
    pub is_move: bool,
    /// Hidden lines at its very edge, unless it only rewords a line. To which side they belong is not known.
    touched: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Fabric {
    lines: Vec<Line>,
    /// Indexes into `lines`. A line's index in here is its position.
    order: Vec<usize>,
    pub pieces: Vec<Piece>,
    /// Of each piece.
    pub is_on: Vec<bool>,
}

impl Line {
    pub fn token(&self) -> Token<'_> {
        (self.role, &self.bytes)
    }

    /// The last piece that is on decides.
    pub fn is_shown(&self, is_on: &[bool]) -> bool {
        self.events.iter().rfind(|(piece, _)| is_on[*piece]).map_or(self.is_original, |(_, shows)| *shows)
    }
}

impl Fabric {
    pub fn new(tokens: &[Token]) -> Self {
        let mut fabric = Self::default();
        for (number, token) in tokens.iter().enumerate() {
            let line = fabric.add_line(*token);
            (fabric.lines[line].is_original, fabric.lines[line].number) = (true, number);
            fabric.order.push(line);
        }
        fabric
    }

    pub fn all(&self) -> Range<usize> {
        0..self.order.len()
    }

    pub fn line(&self, position: usize) -> &Line {
        &self.lines[self.order[position]]
    }

    pub fn shown<'a>(&'a self, positions: Range<usize>, is_on: &[bool]) -> impl Iterator<Item = &'a Line> {
        positions.map(|position| self.line(position)).filter(|line| line.is_shown(is_on))
    }

    pub fn reads_alike(&self, positions: &Range<usize>, one: &[bool], other: &[bool]) -> bool {
        let tokens = |is_on| self.shown(positions.clone(), is_on).map(Line::token);
        tokens(one).eq(tokens(other))
    }

    /// The positions from each piece's first line to its last. Empty for a piece with no lines.
    pub fn extents(&self) -> Vec<Range<usize>> {
        let mut extents = vec![0..0; self.pieces.len()];
        let mut widen = |piece: usize, position: usize| {
            let old: &Range<usize> = &extents[piece];
            let start = if old.is_empty() { position } else { old.start.min(position) };
            extents[piece] = start..old.end.max(position + 1);
        };
        let mut positions = vec![0; self.lines.len()];
        for (position, line) in self.order.iter().enumerate() {
            positions[*line] = position;
            self.lines[*line].events.iter().for_each(|(piece, _)| widen(*piece, position));
        }
        for (index, piece) in self.pieces.iter().enumerate() {
            piece.touched.iter().for_each(|line| widen(index, positions[*line]));
        }
        extents
    }

    /// Whether each piece has a line that it shows, and that is shown now.
    pub fn has_shown_line(&self) -> Vec<bool> {
        let mut found = vec![false; self.pieces.len()];
        for line in self.shown(self.all(), &self.is_on) {
            line.events.iter().filter(|(_, shows)| *shows).for_each(|(piece, _)| found[*piece] = true);
        }
        found
    }

    pub fn add_piece(&mut self, run: usize, old: Range<usize>, new: Range<usize>, is_outside: bool) -> usize {
        self.pieces.push(Piece { run, old, new, is_outside, is_move: false, touched: Vec::new() });
        self.is_on.push(true);
        self.pieces.len() - 1
    }

    /// Adds the pieces that make the shown lines those of `tokens`, the version with the index `version`.
    pub fn become_like(&mut self, tokens: &[Token], version: usize, run: usize, is_outside: bool) {
        let shown: Vec<_> = self.all().filter(|position| self.line(*position).is_shown(&self.is_on)).collect();
        let old: Vec<_> = shown.iter().map(|position| self.line(*position).token()).collect();
        let changed = stretches::changed(&old, tokens);
        let are_moves = stretches::are_moves(&changed, &old, tokens);
        let rewordings: Vec<_> = changed.iter().map(|stretch| stretches::rewords(stretch, &old, tokens)).collect();
        let depths = self.depths();
        let mut added = Vec::new();
        for ((Stretch { old, new, .. }, is_move), rewords) in changed.into_iter().zip(are_moves).zip(rewordings) {
            let piece = self.add_piece(run, old.clone(), new.clone(), is_outside);
            self.pieces[piece].is_move = is_move;
            let (room, point) = room_for(&old, &shown, &depths);
            let hidden: Vec<_> = room.filter(|position| !self.line(*position).is_shown(&self.is_on)).collect();
            if is_move || !rewords {
                let edges = hidden.first().into_iter().chain(hidden.last());
                self.pieces[piece].touched = edges.map(|position| self.order[*position]).collect();
            }
            added.extend(self.show(piece, &tokens[new], &hidden, point));
            for position in &shown[old] {
                self.set(self.order[*position], piece, false);
            }
        }
        self.insert(added);
        let shown = self.order.iter().filter(|line| self.lines[**line].is_shown(&self.is_on));
        for (number, line) in shown.copied().collect::<Vec<_>>().into_iter().enumerate() {
            (self.lines[line].version, self.lines[line].number) = (version, number);
        }
    }

    /// Shows `tokens` at `point`, or as those of the `hidden` lines that they are. Gives each new line and its point.
    fn show(&mut self, piece: usize, tokens: &[Token], hidden: &[usize], mut point: usize) -> Vec<(usize, usize)> {
        let revived = self.revived(hidden, tokens);
        point = revived.iter().flatten().next().copied().unwrap_or(point);
        let mut added = Vec::new();
        for (token, revived) in tokens.iter().zip(revived) {
            let line = match revived {
                Some(position) => {
                    point = position + 1;
                    self.order[position]
                }
                None => {
                    added.push((point, self.lines.len()));
                    self.add_line(*token)
                }
            };
            self.set(line, piece, true);
        }
        added
    }

    /// For each token, the position of the hidden line that it is.
    fn revived(&self, hidden: &[usize], tokens: &[Token]) -> Vec<Option<usize>> {
        let old: Vec<_> = hidden.iter().map(|position| self.line(*position).token()).collect();
        let mut revived = vec![None; tokens.len()];
        for Stretch { old, new, .. } in compare(&old, tokens).into_iter().filter(|stretch| stretch.is_equal) {
            old.zip(new).for_each(|(old, new)| revived[new] = Some(hidden[old]));
        }
        let count = revived.iter().flatten().count();
        // A blank line or a brace alone is chance.
        if count < tokens.len() && (count < MIN_REVIVED_LINES || count * 2 < tokens.len()) {
            revived.fill(None);
        }
        revived
    }

    /// What was changed outside and then changed back, as by `git stash` and `git stash pop`, was never changed.
    fn set(&mut self, line: usize, piece: usize, shows: bool) {
        let line = &mut self.lines[line];
        let is_outside = |piece: usize| self.pieces[piece].is_outside;
        if let Some(last) = line.events.pop_if(|(last, _)| is_outside(piece) && is_outside(*last)) {
            if line.is_shown(&self.is_on) == shows {
                return;
            }
            line.events.push(last);
        }
        line.events.push((piece, shows));
    }

    fn add_line(&mut self, (role, bytes): Token) -> usize {
        self.lines.push(Line {
            role,
            bytes: bytes.into(),
            version: 0,
            number: 0,
            is_original: false,
            events: Vec::new(),
        });
        self.lines.len() - 1
    }

    /// `added` is sorted by point.
    fn insert(&mut self, added: Vec<(usize, usize)>) {
        let mut order = Vec::with_capacity(self.lines.len());
        let mut done = 0;
        for (point, line) in added {
            order.extend(&self.order[done..point]);
            order.push(line);
            done = point;
        }
        order.extend(&self.order[done..]);
        self.order = order;
    }

    /// For the point before each position and after the last: how many pieces have lines on both sides of it.
    fn depths(&self) -> Vec<i32> {
        let mut depths = vec![0; self.order.len() + 1];
        for extent in self.extents().into_iter().filter(|extent| !extent.is_empty()) {
            depths[extent.start + 1] += 1;
            depths[extent.end] -= 1;
        }
        for point in 1..depths.len() {
            depths[point] += depths[point - 1];
        }
        depths
    }
}

/// The positions that a change of the shown lines `old` concerns, and the point for its new lines.
/// Hidden lines that belong with a neighbour, as what that replaced, are left to it.
fn room_for(old: &Range<usize>, shown: &[usize], depths: &[i32]) -> (Range<usize>, usize) {
    let after_previous = old.start.checked_sub(1).map_or(0, |previous| shown[previous] + 1);
    let before_next = shown.get(old.end).copied().unwrap_or(depths.len() - 1);
    let (left, right) = match old.is_empty() {
        true => (after_previous..=before_next, after_previous..=before_next),
        false => (after_previous..=shown[old.start], shown[old.end - 1] + 1..=before_next),
    };
    let start = left.min_by_key(|point| depths[*point]).unwrap_or(after_previous);
    let end = right.clone().rev().min_by_key(|point| depths[*point]).unwrap_or(before_next);
    (start..end, if old.is_empty() { end } else { *right.start() })
}
