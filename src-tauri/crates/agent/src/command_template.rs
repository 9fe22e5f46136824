//! A `/` command of the user's, and how the words typed after it go in.

use crate::agent_kind::Bounds;
use crate::policy::Rule;
use belay_shell::Interpreter;

use crate::shell_line::ShellLine;

#[derive(Clone, Default)]
pub struct CommandTemplate {
    pub pieces: Vec<Piece<Vec<Slot>>>,
    /// For the turn that it opens.
    pub allow: Vec<Rule>,
    pub bounds: Bounds,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece<T> {
    Text(T),
    /// A shell line, whose output takes its place.
    Command(T),
    /// A path, whose file is attached.
    File(T),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Plain(String),
    /// Such as a plugin's folder. In a shell line it is one word.
    Path(String),
    AllArguments,
    /// Counted from 0. `otherwise` stands there if fewer were typed.
    Argument {
        at: usize,
        otherwise: String,
    },
    ChatId,
}

impl CommandTemplate {
    /// It needs a turn to be filled in.
    pub(crate) fn is_dynamic(&self) -> bool {
        let needs_turn =
            |piece: &Piece<Vec<Slot>>| !matches!(piece, Piece::Text(slots) if !slots.contains(&Slot::ChatId));
        self.pieces.iter().any(needs_turn)
    }

    /// Arguments that have no place in it are added at the end.
    pub(crate) fn with(&self, arguments: &str, chat_id: &str) -> Vec<Piece<String>> {
        let mut typed = Typed { all: arguments, words: words(arguments), chat_id, is_used: arguments.is_empty() };
        let fill = |piece: &Piece<Vec<Slot>>| match piece {
            Piece::Text(slots) => Piece::Text(typed.fill(slots, false)),
            Piece::File(slots) => Piece::File(typed.fill(slots, false)),
            Piece::Command(slots) => Piece::Command(typed.fill(slots, true)),
        };
        let mut pieces: Vec<_> = self.pieces.iter().map(fill).collect();
        if !typed.is_used {
            pieces.push(Piece::Text(format!("\n\n{arguments}")));
        }
        pieces
    }
}

impl Piece<String> {
    /// As long as nothing has been run or read for it.
    pub(crate) fn as_written(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Command(line) => format!("!`{line}`"),
            Self::File(path) => format!("@{path}"),
        }
    }
}

struct Typed<'a> {
    all: &'a str,
    words: Vec<String>,
    chat_id: &'a str,
    is_used: bool,
}

impl Typed<'_> {
    fn fill(&mut self, slots: &[Slot], is_shell: bool) -> String {
        let mut line = ShellLine::new(Interpreter::here());
        for slot in slots {
            let (whole, words) = match slot {
                Slot::AllArguments => (self.all, &self.words[..]),
                Slot::Argument { at, .. } if *at < self.words.len() => (&*self.words[*at], &self.words[*at..=*at]),
                Slot::Path(path) => (path.as_str(), std::slice::from_ref(path)),
                Slot::ChatId => (self.chat_id, &[][..]),
                Slot::Plain(plain) | Slot::Argument { otherwise: plain, .. } => {
                    line.add_code(plain);
                    continue;
                }
            };
            self.is_used |= matches!(slot, Slot::AllArguments | Slot::Argument { .. });
            if is_shell && *slot != Slot::ChatId { line.add_text(whole, words) } else { line.add_code(whole) }
        }
        line.finish()
    }
}

/// Parted at blanks. Quotes around several make them one; a quote inside a word, as in `don't`, is a letter.
fn words(mut rest: &str) -> Vec<String> {
    let mut words = Vec::new();
    while let Some(first) = rest.trim_start().chars().next() {
        rest = rest.trim_start();
        let quoted = rest.strip_prefix(['"', '\'']).and_then(|inner| inner.split_once(first));
        let quoted = quoted.filter(|(_, after)| after.is_empty() || after.starts_with(char::is_whitespace));
        let (word, after) = quoted.or(rest.split_once(char::is_whitespace)).unwrap_or((rest, ""));
        words.push(word.into());
        rest = after;
    }
    words
}
