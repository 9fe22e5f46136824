//! From simple commands, through their wrappers, to parts.

use belay_base::Hazard;

use super::call::{Call, is_installed};
use super::footprint::Tracer;
use super::paths::Folders;
use super::wrappers::{self, Wrapped};
use super::{Analysis, Part, Write, among, git, harm, lifetime, needs, phrase, reading, removal, windows};
use crate::syntax::{self, Language, MAX_DEPTH, Simple, Word, is_assignment};
use crate::{Access, Interpreter};

const MAX_PARTS: usize = 1_000;
/// A wrapper hands its text on to be read again, so the bytes read in all are bounded too.
const MAX_BYTES_READ: usize = 1_000_000;
const HARMLESS_VARIABLES: &str = "CI COLUMNS DEBUG FORCE_COLOR LANG LC_ALL NODE_ENV NO_COLOR PYTHONDONTWRITEBYTECODE \
    PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TERM TZ";
const NO_FILES: &str = "/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2";

/// What the wrappers around a command add to it.
#[derive(Clone, Default)]
struct Around {
    depth: usize,
    language: Language,
    /// Assignments that matter, and wrappers that a rule must name.
    lead: Vec<String>,
    layers: Vec<Vec<String>>,
    fed: bool,
    as_root: bool,
    /// What `find` feeds it is only what builds make anew.
    gets_remade: bool,
    expands: bool,
}

struct Walk {
    analysis: Analysis,
    folders: Folders,
    tracer: Tracer,
    bytes_read: usize,
    is_on_windows: bool,
}

/// None if the line is too large to judge.
pub(super) fn analyse(interpreter: Interpreter, command: &str, folders: Folders) -> Option<Analysis> {
    let tracer = Tracer::new(folders.clone());
    let mut walk = Walk {
        analysis: Analysis::default(),
        folders,
        tracer,
        bytes_read: 0,
        is_on_windows: interpreter.is_on_windows(),
    };
    let language = if interpreter.is_powershell() { Language::PowerShell } else { Language::Bash };
    let around = Around { language, ..Around::default() };
    if interpreter == Interpreter::GitBash && command.contains('\r') {
        // Some builds of it drop these, even inside a word.
        walk.analysis.unclear = Some(Hazard::UnknownScript);
        walk.script(&command.replace('\r', ""), &around)?;
    } else {
        walk.script(command, &around)?;
    }
    walk.analysis.footprint = walk.tracer.finish(command);
    (!walk.folders.is_overworked()).then_some(walk.analysis)
}

pub(super) fn is_harmless(assignment: &Word) -> bool {
    among(assignment.text.split('=').next().unwrap_or_default(), HARMLESS_VARIABLES)
}

/// By convention, no program reads a variable with a small letter in its name.
fn is_local(assignment: &Word) -> bool {
    let name = assignment.text.split('=').next().unwrap_or_default();
    name.contains(|next: char| next.is_ascii_lowercase()) && !name.ends_with("_proxy") && !name.starts_with("npm_")
}

impl Walk {
    fn script(&mut self, source: &str, around: &Around) -> Option<()> {
        let script = syntax::parse_in(around.language, source, around.depth);
        self.spend(source.len(), around).filter(|()| !script.too_deep && script.commands.len() <= MAX_PARTS)?;
        self.analysis.unclear = self.analysis.unclear.or(script.unclear);
        for (name, first) in &script.functions {
            let calls_it = |command: &Simple| Call::new(&command.words).name == name;
            let body = script.commands.get(*first..).unwrap_or_default();
            if body.windows(2).any(|pair| pair[0].piped && pair.iter().all(calls_it)) {
                self.analysis.blocked = Some(Hazard::ForkBomb);
            }
        }
        for (at, simple) in script.commands.iter().enumerate() {
            let mut around = around.clone();
            let before = at.checked_sub(1).filter(|_| around.language == Language::PowerShell);
            let before = before.and_then(|before| script.commands.get(before));
            around.fed |= before.is_some_and(|before| windows::is_fed(before, simple));
            let with_listed = before.and_then(|before| windows::with_listed_files(before, simple));
            // Windows's own variables have small letters, as `windir` does.
            let may_be_local = simple.words.is_empty() && !self.is_on_windows;
            let matters = |word: &&Word| !(is_harmless(word) || (may_be_local && is_local(word)));
            around.lead.extend(simple.assignments.iter().filter(matters).map(|word| word.text.clone()));
            around.expands |= simple.assignments.iter().any(|word| word.expands);
            self.command(simple, with_listed.as_ref().unwrap_or(&simple.words), around)?;
        }
        Some(())
    }

    fn spend(&mut self, bytes: usize, around: &Around) -> Option<()> {
        self.bytes_read +=
            bytes + around.layers.iter().flatten().chain(&around.lead).map(|word| word.len() + 1).sum::<usize>();
        (self.bytes_read <= MAX_BYTES_READ && self.analysis.parts.len() < MAX_PARTS && around.depth <= MAX_DEPTH)
            .then_some(())
    }

    fn command(&mut self, simple: &Simple, words: &[Word], around: Around) -> Option<()> {
        if self.is_on_windows {
            self.windows_command(simple, words, around)
        } else {
            self.unix_command(simple, words, around)
        }
    }

    fn windows_command(&mut self, simple: &Simple, typed: &[Word], mut around: Around) -> Option<()> {
        let Some((program, arguments)) = typed.split_first() else { return self.unix_command(simple, typed, around) };
        if windows::is_read_again_by_cmd(typed) {
            self.analysis.unclear.get_or_insert(Hazard::CommandPrompt);
        }
        let as_unix = windows::as_unix_command(typed, around.language).filter(|_| around.language != Language::Bash);
        let words = as_unix.unwrap_or_else(|| {
            let plain = Word { text: windows::plain_program(&program.text), ..program.clone() };
            [&[plain], arguments].concat()
        });
        let call = Call::new(&words);
        self.analysis.blocked = self.analysis.blocked.or(windows::blocked(call, &self.folders));
        around.layers.push(texts(typed).collect());
        if let Some((language, line)) = windows::inner_line(call, around.language) {
            self.script(&line.text, &Around { language, depth: around.depth + 1, ..around.clone() })?;
        }
        self.unix_command(simple, &words, around)
    }

    fn unix_command(&mut self, simple: &Simple, words: &[Word], mut around: Around) -> Option<()> {
        self.spend(simple.text.len(), &around)?;
        let call = Call::new(words);
        around.depth += 1;
        around.layers.push(texts(words).collect());
        if words.first().is_some_and(|program| program.expands || program.glob || (around.fed && program.text == "{}"))
        {
            self.analysis.unclear.get_or_insert(Hazard::UnknownProgram);
        }
        let Some(wrapped) = wrappers::unwrap(call) else {
            self.part(simple, words, &around);
            for inner in wrappers::run_by_find(call) {
                let text = inner.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
                let gets_remade = removal::finds_remade(call, &self.folders);
                let around = Around { fed: true, gets_remade, ..around.clone() };
                self.command(&Simple { text, ..Simple::default() }, inner, around)?;
            }
            return Some(());
        };
        let inner = if let Wrapped::Command(inner) = wrapped { inner } else { &[] };
        let own = words.split_at(words.len() - inner.len()).0;
        if !(own.first().is_some_and(is_installed) && wrappers::is_transparent(Call::new(own))) {
            around.lead.extend(texts(own));
        }
        around.as_root |= call.is("sudo doas su");
        around.fed |= call.name == "xargs";
        match (wrapped, &simple.input) {
            (Wrapped::Command(_), _) => {
                let (assignments, inner) =
                    inner.split_at(inner.iter().take_while(|word| is_assignment(&word.text)).count());
                around.lead.extend(assignments.iter().filter(|word| !is_harmless(word)).map(|word| word.text.clone()));
                around.expands |= own.iter().chain(assignments).any(|word| word.expands);
                self.command(simple, inner, around)
            }
            (Wrapped::Script(script), _) => self.wrapped_script(simple, call, &script, &around),
            (Wrapped::Input, Some(script)) => self.wrapped_script(simple, call, script, &around),
            (Wrapped::Input, None) => {
                self.analysis.unclear.get_or_insert(Hazard::ShellReadsInput);
                self.part(simple, words, &around);
                Some(())
            }
        }
    }

    fn wrapped_script(&mut self, simple: &Simple, shell: Call, script: &Word, around: &Around) -> Option<()> {
        if !shell.is("bash eval trap") && ["$'", "[[", "&>"].iter().any(|syntax| script.text.contains(syntax)) {
            self.analysis.unclear.get_or_insert(Hazard::BashInOtherShell);
        }
        let has_placeholder =
            || script.text.contains("{}") || around.layers.iter().flatten().any(|word| word.starts_with("-I"));
        if script.expands || (around.fed && has_placeholder()) {
            self.analysis.unclear.get_or_insert(Hazard::UnknownScript);
        }
        self.script(&script.text, &Around { language: Language::Bash, ..around.clone() })?;
        // What is left of the wrapper: its redirections, and any word that a rule must name.
        self.part(simple, &[], around);
        Some(())
    }

    fn part(&mut self, simple: &Simple, words: &[Word], around: &Around) {
        let words = &without_pager_option(words);
        let call = Call::new(words);
        let writes: Vec<_> = simple.writes.iter().filter(|target| !among(&target.text, NO_FILES)).collect();
        if words.is_empty()
            && around.lead.is_empty()
            && writes.is_empty()
            && simple.reads.is_empty()
            && !simple.evaluates
        {
            return;
        }
        let onto_disk = writes.iter().any(|target| harm::is_disk(&target.text)).then_some(Hazard::OverwritesDisk);
        self.analysis.blocked = self.analysis.blocked.or(onto_disk).or_else(|| harm::blocked(call, &self.folders));

        let reads = self.reads(simple, call);
        let doubt = self.doubt(simple, call, around);
        let plain = around.lead.is_empty() && doubt.is_none() && words.first().is_none_or(is_installed);
        let only_reads = plain && (words.is_empty() || reading::only_reads(call));
        let expands =
            around.expands || words.iter().chain(&simple.writes).chain(&simple.reads).any(|word| word.expands);
        self.tracer.add(call, &writes, only_reads, around.fed);
        let written = |target: &Word| Write { name: target.text.clone(), paths: self.folders.written(target) };
        let writes: Vec<_> = writes.into_iter().map(written).collect();
        let reads_inside =
            only_reads && !expands && !around.fed && writes.is_empty() && self.stays_inside(call, &reads);
        let target = call.arguments.iter().find(|word| !among(&word.text, "-P -L --"));
        let stays_inside = call.is("cd pushd") && self.folders.enter(target);
        if call.is("cd pushd") {
            self.tracer.folders.enter(target);
        }
        let all: Vec<_> = around.lead.iter().cloned().chain(texts(words)).collect();
        let naming = needs::naming_arguments(call).filter(|_| !words.is_empty() && !around.expands);
        let prefix = naming.and_then(|count| all.get(..around.lead.len() + 1 + count));
        // A rule is read without the white space around it, some of which is part of a word to the shell.
        let is_trimmed = simple.text.trim() == simple.text;
        let risk = harm::risk(call, around.fed, !reads.is_empty()).or(around.as_root.then_some(Hazard::OtherUser));
        let needs = if around.as_root { Access::Full } else { needs::needs(call) };
        let is_plain = around.lead.is_empty() && words.first().is_some_and(is_installed);
        let subcommand = (call.name == "git").then(|| call.subcommand().name);
        // Arguments that only the shell knows are judged again as git starts.
        let is_clear = doubt.is_none_or(|doubt| doubt == Hazard::UnknownArguments)
            && around.lead.iter().all(|word| git::is_plain_variable(word))
            && words.first().is_some_and(is_installed);
        self.analysis.parts.push(Part {
            text: simple.text.clone(),
            prefix: prefix.map(|words| words.iter().map(|word| phrase::quote(word)).collect::<Vec<_>>().join(" ")),
            words: all,
            self_contained: !expands && !around.fed && !simple.evaluates && simple.input.is_none() && is_trimmed,
            risk,
            doubt,
            only_reads,
            inert: only_reads
                && !expands
                && reads.is_empty()
                && writes.is_empty()
                && (stays_inside || reading::is_filter(call)),
            reads_inside: reads_inside && (stays_inside || !call.is("cd pushd")),
            removes_named: risk == Some(Hazard::DeletesFiles) && is_plain && self.removes_named(call, around),
            is_everyday_git: needs == Access::Git && risk.is_none() && is_clear && !git::is_redirected(call),
            is_outward_git: needs == Access::Full && subcommand.is_some(),
            lifetime: lifetime::lifetime(call, only_reads),
            git: subcommand.map(Into::into),
            needs,
            reads,
            writes,
            layers: around.layers.clone(),
            is_on_windows: self.is_on_windows,
        });
    }

    fn removes_named(&self, call: Call, around: &Around) -> bool {
        // A link that does not exist yet could lead anywhere.
        if self.analysis.parts.iter().any(|part| part.words.iter().any(|word| word == "ln")) {
            return false;
        }
        if around.fed {
            return around.gets_remade && call.is("rm") && call.operands().eq(["{}"]);
        }
        removal::removes_named(call, &self.folders) || removal::finds_remade(call, &self.folders)
    }

    /// A search of a folder follows links out of it, and git can be led to any repository.
    fn stays_inside(&self, call: Call, reads: &[std::path::PathBuf]) -> bool {
        let named: Vec<_> = call.arguments.iter().flat_map(|word| self.folders.likeliest(word)).collect();
        let searches = call.is("rg") || reading::searches_folders(call) || named.iter().any(|path| path.is_dir());
        self.folders.are_inside()
            && named.iter().chain(reads).all(|path| self.folders.holds(path))
            && !(reading::shows_files(call) && searches)
            && !call.texts().any(|text| text.starts_with('~') || self.folders.is_on_another_host(text))
            && (call.name != "git" || (call.leading().arguments.is_empty() && !call.has_word("--no-index")))
    }

    fn reads(&self, simple: &Simple, call: Call) -> Vec<std::path::PathBuf> {
        let within = reading::searches_folders(call);
        let here = [Word { text: ".".into(), ..Word::default() }];
        let here = here.iter().filter(|_| within && call.operands().count() < 2);
        let named = call.arguments.iter().filter(|_| reading::opens_files(call)).chain(&simple.reads).chain(here);
        named.flat_map(|word| self.folders.existing(word, within)).collect()
    }

    fn doubt(&self, simple: &Simple, call: Call, around: &Around) -> Option<Hazard> {
        let is_remote = |text: &str| text.starts_with("/dev/tcp/") || self.folders.is_on_another_host(text);
        let unknown_input = simple.reads.iter().any(|word| word.expands || is_remote(&word.text));
        let unknown_folder = self.folders.is_lost() && reading::shows_files(call) && !reading::is_filter(call);
        let unknown_matches = self.folders.gave_up_on_globs() && call.arguments.iter().any(|word| word.glob);
        if simple.evaluates {
            Some(Hazard::EvaluatesVariable)
        } else if unknown_input || unknown_folder || unknown_matches {
            Some(Hazard::UnknownFiles)
        } else {
            harm::doubt(call, around.fed)
        }
    }
}

/// Commands have no pager anyway, and a rule for `git diff` should cover `git --no-pager diff`.
pub(super) fn without_pager_option(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    if texts(&words).take(2).eq(["git", "--no-pager"]) {
        words.remove(1);
    }
    words
}

fn texts(words: &[Word]) -> impl Iterator<Item = String> {
    words.iter().map(|word| word.text.clone())
}
