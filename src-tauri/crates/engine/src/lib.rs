//! Belay as a library: the one surface that the window and the CLI call.
//!
//! An [`Engine`] owns a home folder with its settings and chats. It opens a
//! [`Workspace`], in which a [`Request`] starts a turn of a [`Chat`]. What
//! happens next arrives as [`Event`]s from [`Engine::subscribe`], among them
//! each [`Approval`] that waits for [`Engine::answer`]. It needs a Tokio runtime.
//!
//! The items here are stable. The `belay-*` crates that some come from are internal.

mod accounts;
mod attachments;
mod browse;
mod catalogue;
mod changes;
mod chat;
mod chat_list;
mod checkouts;
mod commits;
mod configuration;
mod custom;
mod dialects;
mod doctor;
mod drafts;
mod editor;
mod encodings;
mod engine;
mod export;
mod git;
mod history;
mod home;
mod hosted;
mod in_force;
mod keys;
mod launch;
#[doc(hidden)]
pub mod lending;
mod mcp;
mod mentions;
mod preferences;
mod relink;
mod review;
mod rules;
mod settings;
mod shown;
mod state;
mod stats;
mod take_over;
mod telemetry;
mod terminals;
mod tour;
mod turn_start;
mod web;
mod workspace;
mod worktrees;

pub use accounts::{AccountInfo, ModelChoice};
pub use attachments::Attachment;
pub use belay_agent::policy::{Mode, PartVerdict, Rule, Standing};
pub use belay_agent::{
    Activity, Answer, Approval, CallState, ChatBranch, ChatStatus, CommandApproval, ContextUse, Envelope, Event,
    Events, Finish, Page, Queued, Rehearsal, Scope, Subject, Transcript,
};
pub use belay_base::{ApprovalReason, Diagnosis, Error, ErrorCode, Hazard, Notice, PartNote, Refusal, Result};
pub use belay_journal::{
    BranchChange, BudgetPreview, ChangedFile, Choices, Clash, Commits, EntryKind, FileReview, FileVersion, HistoryFile,
    JournalStatus, Merge, MergedFile, Moved, Origin, Reason, Skipped, Uncovered, UndoOutcome, UndoPreview, Undoable,
    WriteProgress,
};
pub use belay_llm::{Account, ModelInfo, Provider, ProviderInfo};
pub use belay_lsp::{FileProblems, Problem};
pub use belay_shell::{Access, Caveat, Ending, JobInfo, JobOutput, TerminalInfo, TerminalOutput};
pub use belay_tools::{CommandRun, Display, FileRead, Todo, TodoStatus, WebHit};
pub use belay_workspace::{
    ChangeKind, DiffLine, EncodingSource, FileDiff, FileEncoding, FileEntry, Hunk, LineEnd, LineKind, RefusedPart,
};
pub use browse::Watch;
pub use catalogue::{ChatHit, ChatSummary};
pub use changes::{Changes, Span};
pub use chat::Chat;
pub use configuration::{
    Found, FoundKind, FoundNote, FoundState, Plugin, SkillInfo, SkillOrigin, SlashCommand, Trust, TrustEffect,
    TrustEffectKind,
};
pub use custom::CustomTool;
pub use doctor::Finding;
pub use drafts::Draft;
pub use editor::Editor;
pub use engine::Engine;
pub use export::ExportFormat;
pub use git::{CommitPart, Committed, GitStatus};
pub use hosted::{HostedChat, PlannedWrite};
pub use in_force::{DirectoryInForce, InForce, RuleInForce, Source};
pub use keys::KeySource;
pub use launch::Options;
pub use mcp::{McpPrompt, McpPromptArgument, McpResource, McpServer, McpState, McpTool};
pub use mentions::Paths;
pub use preferences::{Language, Preferences, SettingChange, Theme};
pub use review::{Review, ReviewFile, ReviewScope};
pub use rules::{RuleList, SavedRule};
pub use state::AppState;
pub use stats::{FileStats, Stats, ToolStats};
pub use take_over::TakeOver;
pub use telemetry::TelemetrySettings;
pub use turn_start::Request;
pub use web::{SearchBackEnd, WebInfo, WebSettings};
pub use workspace::{CommandOutput, Workspace, WorkspaceInfo};
pub use worktrees::{Removal, Worktree};
