//! Takes the thinking off the start of a reply, where the server leaves it in the text.

use std::mem::take;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct Thinking {
    /// What may be the start of a tag.
    held: String,
    state: State,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Undecided,
    Inside,
    Past,
}

impl Thinking {
    /// The thinking and the other text that are certain now. At the reply's end, all is.
    pub fn split(&mut self, input: &str, is_last: bool) -> (String, String) {
        self.held += input;
        if self.state == State::Undecided {
            match self.held.trim_start().strip_prefix(OPEN) {
                Some(rest) => (self.held, self.state) = (rest.into(), State::Inside),
                None if OPEN.starts_with(self.held.trim_start()) && !is_last => return Default::default(),
                None => self.state = State::Past,
            }
        }
        if self.state == State::Past {
            return (String::new(), take(&mut self.held));
        }
        if let Some((thought, text)) = self.held.clone().split_once(CLOSE) {
            (self.held, self.state) = (String::new(), State::Past);
            return (thought.into(), text.into());
        }
        let may_close = |at: &usize| !is_last && CLOSE.starts_with(self.held.split_at(*at).1);
        let rest = self.held.split_off(self.held.rfind('<').filter(may_close).unwrap_or(self.held.len()));
        (std::mem::replace(&mut self.held, rest), String::new())
    }
}
