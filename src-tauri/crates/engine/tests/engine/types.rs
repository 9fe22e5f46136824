//! The window's TypeScript types are generated from the Rust ones. `UPDATE_TYPES=1` rewrites the file.

use std::collections::BTreeMap;

use belay_engine::*;
use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/api/generated.ts");

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && !self.1.contains_key(&T::ident(&self.0)) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
            self.1.insert(T::ident(&self.0), declaration);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_windows_types_match_the_engines() {
    let mut all = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    macro_rules! visit {
        ($($name:ty),*) => { $(all.visit::<$name>();)* };
    }
    visit!(AccountInfo, Answer, AppState, ChatSummary, CommandOutput, Envelope, FileEntry, JobOutput, ModelInfo);
    visit!(Attachment, FileEncoding, Page);
    visit!(Changes, Choices, FileReview, JournalStatus, Span, UndoOutcome, UndoPreview);
    visit!(BudgetPreview, ChatBranch, FileVersion, HistoryFile);
    visit!(Preferences, ProviderInfo, SavedRule, Transcript);
    visit!(ChatHit, ExportFormat);
    visit!(
        McpPrompt,
        McpResource,
        McpServer,
        Plugin,
        SkillInfo,
        SlashCommand,
        Stats,
        TelemetrySettings,
        Trust,
        WebInfo
    );
    let header =
        "// Generated from the engine's types by `UPDATE_TYPES=1 cargo test --workspace --test engine types`.\n";
    let wanted = all.1.into_values().fold(header.to_owned(), |text, declaration| text + &declaration);
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(FILE, &wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(FILE).unwrap() == wanted,
        "{FILE} is out of date: its first line says how to remake it"
    );
}
