//! The commands and writes that brush-parser finds in a line, as a second opinion for tests.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr,
    IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, RedirectList, SimpleCommand,
};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{Parser, ParserOptions};

/// Stands for an expansion in a word, since brush does not keep its text as it was written.
pub const EXPANSION: &str = "\0";

/// Words are without their quotes.
#[derive(Debug, Default)]
pub struct Found {
    pub commands: Vec<Vec<String>>,
    pub writes: Vec<String>,
}

/// None if brush can't parse the line, or a substitution in it.
pub fn find(line: &str) -> Option<Found> {
    let mut found = Found::default();
    found.program(line)?;
    Some(found)
}

/// As in `bash -c`.
fn options() -> ParserOptions {
    ParserOptions { enable_extended_globbing: false, ..ParserOptions::default() }
}

impl Found {
    fn program(&mut self, source: &str) -> Option<()> {
        let program = Parser::new(source.as_bytes(), &options()).parse_program().ok()?;
        program.complete_commands.iter().try_for_each(|list| self.list(list))
    }

    fn list(&mut self, list: &CompoundList) -> Option<()> {
        for item in &list.0 {
            let others = item.0.additional.iter().map(|(AndOr::And(pipeline) | AndOr::Or(pipeline))| pipeline);
            for pipeline in [&item.0.first].into_iter().chain(others) {
                pipeline.seq.iter().try_for_each(|command| self.command(command))?;
            }
        }
        Some(())
    }

    fn command(&mut self, command: &Command) -> Option<()> {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.compound(compound)?;
                self.redirects(redirects.as_ref())
            }
            Command::Function(function) => {
                self.compound(&function.body.0)?;
                self.redirects(function.body.1.as_ref())
            }
            Command::ExtendedTest(test, redirects) => {
                self.condition(&test.expr)?;
                self.redirects(redirects.as_ref())
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Option<()> {
        match compound {
            CompoundCommand::Arithmetic(command) => self.expanded_text(&command.expr.value),
            CompoundCommand::ArithmeticForClause(clause) => {
                for expression in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.expanded_text(&expression.value)?;
                }
                self.list(&clause.body.list)
            }
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::ForClause(clause) => {
                for value in clause.values.iter().flatten() {
                    self.word(&value.value)?;
                }
                self.list(&clause.body.list)
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value)?;
                for case in &clause.cases {
                    for pattern in &case.patterns {
                        self.word(&pattern.value)?;
                    }
                    case.cmd.iter().try_for_each(|list| self.list(list))?;
                }
                Some(())
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition)?;
                self.list(&clause.then)?;
                for branch in clause.elses.iter().flatten() {
                    branch.condition.iter().try_for_each(|list| self.list(list))?;
                    self.list(&branch.body)?;
                }
                Some(())
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0)?;
                self.list(&clause.1.list)
            }
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body),
        }
    }

    fn condition(&mut self, condition: &ExtendedTestExpr) -> Option<()> {
        match condition {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.condition(left)?;
                self.condition(right)
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.condition(inner),
            ExtendedTestExpr::UnaryTest(_, operand) => self.word(&operand.value).map(drop),
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.word(&left.value)?;
                self.word(&right.value).map(drop)
            }
        }
    }

    fn simple(&mut self, simple: &SimpleCommand) -> Option<()> {
        let mut words = Vec::new();
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item)?;
        }
        if let Some(program) = &simple.word_or_name {
            words.push(self.word(&program.value)?);
        }
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            words.extend(self.item(item)?);
        }
        if !words.is_empty() {
            self.commands.push(words);
        }
        Some(())
    }

    /// The words that `item` adds to its command.
    fn item(&mut self, item: &Item) -> Option<Vec<String>> {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect).map(|()| Vec::new()),
            Item::Word(word) | Item::AssignmentWord(_, word) => Some(vec![self.word(&word.value)?]),
            Item::ProcessSubstitution(_, subshell) => self.list(&subshell.list).map(|()| vec![EXPANSION.into()]),
        }
    }

    fn redirects(&mut self, redirects: Option<&RedirectList>) -> Option<()> {
        redirects.iter().flat_map(|list| &list.0).try_for_each(|redirect| self.redirect(redirect))
    }

    fn redirect(&mut self, redirect: &IoRedirect) -> Option<()> {
        match redirect {
            IoRedirect::File(_, kind, Target::Filename(target) | Target::Duplicate(target)) => {
                let name = self.word(&target.value)?;
                let number = name.strip_suffix('-').unwrap_or(&name);
                let writes = match kind {
                    Kind::Read | Kind::DuplicateInput => false,
                    Kind::DuplicateOutput => !number.chars().all(|next| next.is_ascii_digit()),
                    Kind::Write | Kind::Append | Kind::ReadAndWrite | Kind::Clobber => true,
                };
                if writes {
                    self.writes.push(name);
                }
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => self.list(&subshell.list)?,
            IoRedirect::File(_, _, Target::Fd(_)) => {}
            IoRedirect::HereDocument(_, document) if document.requires_expansion => {
                self.expanded_text(&document.doc.value)?;
            }
            IoRedirect::HereDocument(..) => {}
            IoRedirect::HereString(_, text) => drop(self.word(&text.value)?),
            IoRedirect::OutputAndError(target, _) => {
                let name = self.word(&target.value)?;
                self.writes.push(name);
            }
        }
        Some(())
    }

    /// Text in which quotes are not special.
    fn expanded_text(&mut self, source: &str) -> Option<()> {
        self.pieces(source, &word::parse_heredoc(source, &options()).ok()?, false).map(drop)
    }

    fn word(&mut self, source: &str) -> Option<String> {
        self.pieces(source, &word::parse(source, &options()).ok()?, false)
    }

    fn pieces(&mut self, source: &str, pieces: &[WordPieceWithSource], in_quotes: bool) -> Option<String> {
        let mut text = String::new();
        for piece in pieces {
            let written = source.get(piece.start_index..piece.end_index)?;
            text += &self.piece(source, &piece.piece, written, in_quotes)?;
        }
        Some(text)
    }

    fn piece(&mut self, source: &str, piece: &WordPiece, written: &str, in_quotes: bool) -> Option<String> {
        match piece {
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => return Some(text.clone()),
            WordPiece::TildeExpansion(_) => return Some(written.into()),
            WordPiece::EscapeSequence(text) => {
                return Some(text.chars().skip(1).filter(|next| *next != '\n').collect());
            }
            WordPiece::AnsiCQuotedText(text) => return Some(without_escapes(text)),
            WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                return self.pieces(source, inner, true);
            }
            WordPiece::ParameterExpansion(_) => {
                if let Some(inner) = written.strip_prefix("${") {
                    self.word(inner.strip_suffix('}')?)?;
                }
            }
            WordPiece::CommandSubstitution(inner) => self.program(inner)?,
            WordPiece::BackquotedCommandSubstitution(_) => self.program(&between_backticks(written, in_quotes)?)?,
            WordPiece::ArithmeticExpression(expression) => self.expanded_text(&expression.value)?,
        }
        Some(EXPANSION.into())
    }
}

/// The value of `$'…'`, which brush's parser leaves to its interpreter. A rare escape counts as an expansion.
fn without_escapes(text: &str) -> String {
    let mut value = String::new();
    let mut characters = text.chars();
    while let Some(next) = characters.next() {
        if next != '\\' {
            value.push(next);
            continue;
        }
        match characters.next() {
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some(plain @ ('\\' | '\'' | '"')) => value.push(plain),
            _ => value.push_str(EXPANSION),
        }
    }
    value
}

/// Brush's parser leaves some of the backslashes that bash removes before it reads this text again.
fn between_backticks(written: &str, in_quotes: bool) -> Option<String> {
    let escaped = if in_quotes { "$`\\\"" } else { "$`\\" };
    let mut characters = written.strip_prefix('`')?.strip_suffix('`')?.chars().peekable();
    let mut source = String::new();
    while let Some(next) = characters.next() {
        let plain = characters.next_if(|after| next == '\\' && escaped.contains(*after));
        source.push(plain.unwrap_or(next));
    }
    Some(source)
}
