//! A `/` command of the user's, and how the words typed after it go in.

use belay_shell::quote;

use crate::agent_kind::Bounds;
use crate::policy::Rule;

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
        let mut text = String::new();
        for slot in slots {
            let (whole, words) = match slot {
                Slot::AllArguments => (self.all, &self.words[..]),
                Slot::Argument { at, .. } if *at < self.words.len() => (&*self.words[*at], &self.words[*at..=*at]),
                Slot::Plain(plain) | Slot::Argument { otherwise: plain, .. } => {
                    text += plain;
                    continue;
                }
                Slot::Path(path) => {
                    text +=
                        &if is_shell { for_the_shell(&text, path, std::slice::from_ref(path)) } else { path.clone() };
                    continue;
                }
                Slot::ChatId => {
                    text += self.chat_id;
                    continue;
                }
            };
            self.is_used = true;
            text += &if is_shell { for_the_shell(&text, whole, words) } else { whole.into() };
        }
        text
    }
}

/// What was typed stays text, whichever quotes are open after `before`.
fn for_the_shell(before: &str, whole: &str, words: &[String]) -> String {
    let (mut open, mut letters) = (None, before.chars());
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => drop(letters.next()),
            (None, '"' | '\'') => open = Some(letter),
            _ if open == Some(letter) => open = None,
            _ => {}
        }
    }
    match open {
        Some('\'') => whole.replace('\'', r"'\''"),
        Some(_) => whole.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace('`', r"\`"),
        None => words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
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
