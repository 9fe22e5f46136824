//! Building a shell line in which what the user typed stays text.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_shell::{Interpreter, quote};
use regex::Regex;

#[derive(Default)]
pub(crate) struct ShellLine {
    interpreter: Interpreter,
    /// Assignments for the texts that could not be quoted in their place.
    lead: Vec<String>,
    /// The author's own words, with none of those texts.
    code: String,
    line: String,
}

impl ShellLine {
    pub fn new(interpreter: Interpreter) -> Self {
        Self { interpreter, ..Self::default() }
    }

    pub fn add_code(&mut self, code: &str) {
        self.code += code;
        self.line += code;
    }

    /// `words` is `whole` as it stands outside quotes.
    pub fn add_text(&mut self, whole: &str, words: &[String]) {
        static NESTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[({'\[]|`|<<|#|\(\(|\[\[|[\\$]\z"));
        let is_plain = whole.chars().all(|letter| letter.is_alphanumeric() || " _-+=./:@%,".contains(letter));
        let text = match open_quote(&self.code) {
            _ if self.interpreter.is_powershell() && is_plain => whole.into(),
            _ if self.interpreter.is_powershell() => self.in_powershell_variable(whole),
            _ if self.is_verbatim_here(whole) => whole.into(),
            // After these, a count of quotes no longer tells where the text stands.
            _ if NESTS.is_match(&self.code) && is_plain => whole.into(),
            _ if NESTS.is_match(&self.code) => {
                let name = format!("BELAY_TYPED_{}", self.lead.len() + 1);
                self.lead.push(format!("{name}='{}'\n", whole.replace('\'', r"'\''")));
                format!("${{{name}}}")
            }
            Some('\'') => whole.replace('\'', r"'\''"),
            Some(_) => whole.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace('`', r"\`"),
            None => words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
        };
        self.line += &text;
    }

    pub fn finish(self) -> String {
        self.lead.concat() + &self.line
    }

    /// PowerShell takes curly quotes for straight ones. Each is doubled.
    fn in_powershell_variable(&mut self, text: &str) -> String {
        let name = format!("BELAY_TYPED_{}", self.lead.len() + 1);
        let doubled = "'‘’‚‛".chars().fold(text.to_owned(), |text, mark| text.replace(mark, &format!("{mark}{mark}")));
        self.lead.push(format!("${name} = '{doubled}'\n"));
        format!("${{{name}}}")
    }

    /// In a here-document with a quoted end mark, nothing is expanded. `text` must not hold that mark.
    fn is_verbatim_here(&self, text: &str) -> bool {
        static START: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^[^#'"\n<]*<<-?\s*['"](\w+)['"].*\n"#));
        let Some(start) = START.captures_iter(&self.code).last() else { return false };
        let (mark, body) = (&start[1], self.code.split_at(start.get_match().end()).1);
        let is_first = self.code.matches("<<").count() == 1;
        is_first && !body.lines().any(|line| line.trim() == mark) && !text.contains(mark)
    }
}

fn open_quote(code: &str) -> Option<char> {
    let (mut open, mut letters) = (None, code.chars());
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => drop(letters.next()),
            (None, '"' | '\'') => open = Some(letter),
            _ if open == Some(letter) => open = None,
            _ => {}
        }
    }
    open
}

#[cfg(test)]
mod tests {
    use super::{Interpreter, ShellLine};

    #[test]
    fn in_powershell_a_typed_quote_ends_no_string() {
        let mut line = ShellLine::new(Interpreter::PowerShell5);
        line.add_code("git log --grep ");
        line.add_text("it's ’; echo $x", &[]);
        assert_eq!(line.finish(), "$BELAY_TYPED_1 = 'it''s ’’; echo $x'\ngit log --grep ${BELAY_TYPED_1}");
    }
}
