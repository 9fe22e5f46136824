//! The engine's public items as version 0.1.0 had them. If this file stops compiling, programs written for that
//! version do too. Never change a line of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_engine::{
    Access, Account, AccountInfo, Answer, AppState, Approval, Attachment, CallState, ChangeKind, ChangedFile, Changes,
    Chat, ChatHit, ChatStatus, ChatSummary, Choices, CommandApproval, CommandOutput, CommandRun, ContextUse,
    CustomTool, DiffLine, Display, Ending, Engine, EntryKind, Envelope, Error, ErrorCode, Event, Events, ExportFormat,
    FileDiff, FileEntry, FileRead, FileReview, FileStats, Finish, Hunk, JobInfo, JobOutput, JournalStatus, KeySource,
    Language, LineKind, McpPrompt, McpPromptArgument, McpResource, McpServer, McpState, McpTool, Mode, ModelChoice,
    ModelInfo, Options, Page, PartVerdict, Paths, Plugin, Preferences, Provider, ProviderInfo, Queued, Request, Result,
    Rule, RuleList, SavedRule, Scope, SearchBackEnd, SkillInfo, SkillOrigin, SlashCommand, Span, Standing, Stats,
    Subject, TelemetrySettings, Theme, Todo, TodoStatus, ToolStats, Transcript, Trust, TrustEffect, TrustEffectKind,
    UndoOutcome, UndoPreview, Undoable, Watch, WebHit, WebInfo, WebSettings, Workspace, WorkspaceInfo,
};
use serde_json::Value;

use crate::bench::Bench;
use crate::model::{command, say};

macro_rules! fields {
    ($type:ident { $($field:ident: $kind:ty),* }) => {
        $(let _: $kind = any::<$type>().$field;)*
    };
}

macro_rules! variants {
    ($type:ident: $($variant:ident $(($($field:ident)*))?)*) => {
        $(let _ = matches!(any::<$type>(), $type::$variant { $($($field: _,)*)? .. });)*
    };
}

fn any<T>() -> T {
    unreachable!("only compiled")
}

#[expect(dead_code, reason = "only compiled")]
async fn methods() {
    let _: Answer = Answer::allow();
    let _: Answer = Answer::deny(any::<Option<String>>());
    let _: Answer = Answer::reply(any::<&str>());
    let _: Answer = Answer::unattended();
    let _: Result<FileReview> = Chat::review(any::<&Chat>(), any::<Span>(), any::<&str>()).await;
    let _: Result<()> =
        Chat::keep(any::<&Chat>(), any::<Span>(), any::<Option<String>>(), any::<Option<String>>()).await;
    let _: Result<UndoOutcome> =
        Chat::revert(any::<&Chat>(), any::<Span>(), any::<Option<String>>(), any::<Option<String>>()).await;
    let _: Result<UndoOutcome> = Chat::rewind(any::<&Chat>(), any::<u32>(), any::<Option<Choices>>()).await;
    let _: &str = Chat::id(any::<&Chat>());
    let _: Result<Workspace> = Chat::workspace(any::<&Chat>()).await;
    let _: Result<()> = Chat::enqueue(any::<&Chat>(), any::<&str>(), any::<bool>()).await;
    let _: Result<()> = Chat::send_queued(any::<&Chat>()).await;
    let _: Result<()> = Chat::dequeue(any::<&Chat>(), any::<&str>());
    let _: () = Chat::stop(any::<&Chat>());
    let _: Result<Transcript> = Chat::transcript(any::<&Chat>()).await;
    let _: Result<Transcript> = Chat::last_page(any::<&Chat>()).await;
    let _: Result<Page> = Chat::page(any::<&Chat>(), any::<i64>()).await;
    let _: Result<Vec<Event>> = Chat::totals(any::<&Chat>(), any::<i64>()).await;
    let _: Result<String> = Chat::title(any::<&Chat>());
    let _: Result<()> = Chat::rename(any::<&Chat>(), any::<&str>());
    let _: Result<()> = Chat::set_pinned(any::<&Chat>(), any::<bool>());
    let _: Result<()> = Chat::set_unread(any::<&Chat>(), any::<bool>());
    let _: Result<()> = Chat::set_deleted(any::<&Chat>(), any::<bool>());
    let _: Result<()> = Chat::erase(any::<Chat>()).await;
    let _: Result<Stats> = Chat::stats(any::<&Chat>()).await;
    let _: Display = Display::todos(any::<Vec<Todo>>());
    let _: Display = Display::answered(any::<String>(), any::<Option<String>>());
    let _: Display = Display::task(any::<String>(), any::<String>(), any::<Option<f64>>());
    let _: Vec<ProviderInfo> = Engine::providers(any::<&Engine>());
    let _: Result<Vec<AccountInfo>> = Engine::accounts(any::<&Engine>()).await;
    let _: Result<AccountInfo> =
        Engine::save_account(any::<&Engine>(), any::<&str>(), any::<&Account>(), any::<Option<&str>>()).await;
    let _: Result<()> = Engine::remove_account(any::<&Engine>(), any::<&str>()).await;
    let _: Result<Vec<ModelInfo>> = Engine::models(any::<&Engine>(), any::<&str>()).await;
    let _: Vec<Provider> = Engine::local_servers(any::<&Engine>()).await;
    let _: Result<Vec<Plugin>> = Engine::plugins(any::<&Engine>());
    let _: Result<Plugin> = Engine::add_plugin(any::<&Engine>(), any::<&str>());
    let _: Result<()> = Engine::set_plugin_enabled(any::<&Engine>(), any::<&str>(), any::<bool>());
    let _: Result<()> = Engine::remove_plugin(any::<&Engine>(), any::<&str>());
    let _: () = Engine::add_tool(any::<&Engine>(), any::<CustomTool>());
    let _: Result<()> = Engine::start_logging(any::<&Engine>());
    let _: PathBuf = Engine::logs_folder(any::<&Engine>());
    let _: Events = Engine::subscribe(any::<&Engine>());
    let _: Vec<Approval> = Engine::approvals(any::<&Engine>());
    let _: Result<Workspace> = Engine::workspace(any::<&Engine>(), any::<&Path>()).await;
    let _: Result<Workspace> = Engine::show(any::<&Engine>(), any::<&Path>()).await;
    let _: Result<Workspace> = Engine::shown(any::<&Engine>());
    let _: Result<AppState> = Engine::state(any::<&Engine>()).await;
    let _: Result<Vec<PathBuf>> = Engine::recent_workspaces(any::<&Engine>());
    let _: Result<Chat> = Engine::chat(any::<&Engine>(), any::<&str>());
    let _: bool = Engine::has_running_jobs(any::<&Engine>());
    let _: () = Engine::shut_down(any::<&Engine>()).await;
    let _: Result<Preferences> = Engine::preferences(any::<&Engine>());
    let _: Result<Vec<WorkspaceInfo>> = Engine::missing_workspaces(any::<&Engine>());
    let _: Result<Vec<ChatSummary>> = Engine::active_chats(any::<&Engine>());
    let _: Result<Vec<ChatSummary>> = Engine::deleted_chats(any::<&Engine>());
    let _: Result<Vec<ChatHit>> = Engine::search_chats(any::<&Engine>(), any::<&str>()).await;
    let _: Result<TelemetrySettings> = Engine::telemetry(any::<&Engine>());
    let _: Result<Workspace> = Engine::start_tour(any::<&Engine>()).await;
    let _: Result<()> = Engine::end_tour(any::<&Engine>()).await;
    let _: Result<WebInfo> = Engine::web(any::<&Engine>()).await;
    let _: Result<WebInfo> = Engine::set_web(any::<&Engine>(), any::<&WebSettings>(), any::<Option<&str>>()).await;
    let _: Error = Error::new(any::<ErrorCode>(), any::<&str>());
    let _: Error = Error::cancelled();
    let _: Option<Vec<Envelope>> = Events::next_batch(any::<&mut Events>()).await;
    let _: ModelChoice = ModelChoice::new(any::<&str>(), any::<&str>());
    let _: Options = Options::from_env();
    let _: () = Options::set_provider(any::<&mut Options>(), any::<String>());
    let _: &Path = Paths::root(any::<&Paths>());
    let _: Vec<String> = Paths::find(any::<&Paths>(), any::<&str>(), any::<usize>());
    let _: ProviderInfo = Provider::info(any::<Provider>());
    let _: Request = Request::new(any::<&str>());
    let _: Result<(), String> = Rule::check(any::<&Rule>());
    let _: bool = UndoOutcome::is_complete(any::<&UndoOutcome>());
    let _: Option<()> = Watch::changed(any::<&mut Watch>()).await;
    let _: Result<Vec<Attachment>> = Workspace::attach(any::<&Workspace>(), any::<Vec<PathBuf>>()).await;
    let _: Result<Watch> = Workspace::watch(any::<&Workspace>(), any::<Vec<String>>()).await;
    let _: Result<String> = Workspace::read_image(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<PathBuf> = Workspace::editable(any::<&Workspace>(), any::<&str>()).await;
    let _: JournalStatus = Workspace::journal_status(any::<&Workspace>());
    let _: Result<Vec<SlashCommand>> = Workspace::commands(any::<&Workspace>());
    let _: Result<Vec<SkillInfo>> = Workspace::skills(any::<&Workspace>());
    let _: Result<Option<Trust>> = Workspace::trust(any::<&Workspace>());
    let _: Result<()> = Workspace::set_trusted(any::<&Workspace>(), any::<Option<&str>>());
    let _: Result<Vec<String>> = Workspace::add_mcp_servers(any::<&Workspace>(), any::<&str>(), any::<Option<&str>>());
    let _: Result<()> = Workspace::remove_mcp_server(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<()> = Workspace::set_mcp_server_enabled(any::<&Workspace>(), any::<&str>(), any::<bool>());
    let _: Result<()> = Workspace::set_mcp_tool_enabled(any::<&Workspace>(), any::<&str>(), any::<bool>());
    let _: Result<Vec<McpServer>> = Workspace::mcp_servers(any::<&Workspace>()).await;
    let _: Result<Vec<String>> = Workspace::mcp_log(any::<&Workspace>(), any::<&str>());
    let _: Result<()> = Workspace::restart_mcp_server(any::<&Workspace>(), any::<&str>());
    let _: Result<String> = Workspace::mcp_sign_in(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<()> = Workspace::mcp_sign_out(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<Vec<McpResource>> = Workspace::mcp_resources(any::<&Workspace>());
    let _: Result<Vec<McpPrompt>> = Workspace::mcp_prompts(any::<&Workspace>());
    let _: Result<Paths> = Workspace::paths(any::<&Workspace>()).await;
    let _: Result<()> = Workspace::relink(any::<&Workspace>(), any::<&Path>()).await;
    let _: Result<Vec<SavedRule>> = Workspace::rules(any::<&Workspace>(), any::<Option<&str>>());
    let _: &Path = Workspace::path(any::<&Workspace>());
    let _: WorkspaceInfo = Workspace::info(any::<&Workspace>());
    let _: Result<Vec<ChatSummary>> = Workspace::chats(any::<&Workspace>());
    let _: Result<String> = Workspace::read_file(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<()> = Workspace::write_file(any::<&Workspace>(), any::<&str>(), any::<&str>()).await;
    let _: Result<Vec<FileEntry>> =
        Workspace::list_files(any::<&Workspace>(), any::<&str>(), any::<Option<&str>>()).await;
    let _: Result<bool> = Workspace::exists(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<()> = Workspace::make_dir(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<CommandOutput> = Workspace::exec(any::<&Workspace>(), any::<&str>(), any::<Option<&str>>()).await;
    let _: Vec<JobInfo> = Workspace::jobs(any::<&Workspace>());
    let _: Result<JobOutput> = Workspace::job_output(any::<&Workspace>(), any::<&str>());
    let _: Result<()> = Workspace::stop_job(any::<&Workspace>(), any::<&str>()).await;
    let _: Result<Vec<String>> = Workspace::directories(any::<&Workspace>());
    let _: Result<()> = Workspace::add_directory(any::<&Workspace>(), any::<&str>());
    let _: Result<()> = Workspace::remove_directory(any::<&Workspace>(), any::<&str>());
    let _: CustomTool = CustomTool::new("", "", any::<Value>(), |_: Value| async { Ok(String::new()) });
}

#[expect(dead_code, reason = "only compiled")]
fn types() {
    fields!(Account { provider: Provider, base_url: Option<String>, headers: BTreeMap<String, String>,
        reasoning_effort: Option<String>, temperature: Option<f64>, max_output_tokens: Option<u64>, context_window:
        Option<u64>, tools_in_prompt: bool, idle_timeout_seconds: Option<u32>, region: Option<String>, project:
        Option<String>, profile: Option<String>, credentials_file: Option<String>, api_version: Option<String> });
    fields!(AccountInfo { name: String, account: Account, key: KeySource });
    fields!(Answer { allow: bool, feedback: Option<String>, access: Option<Access>, remember: Option<Scope>,
        allow_read_only_commands: Option<bool> });
    fields!(AppState { workspace: Option<WorkspaceInfo>, recent: Vec<WorkspaceInfo>, missing: Vec<WorkspaceInfo>,
        tour: bool, user_home: Option<String>, sandbox: bool, model: Option<ModelChoice>, default_mode: Mode,
        problem: Option<Error> });
    fields!(Approval { id: String, chat_id: Option<String>, workspace: String, tool: String, reason: String,
        subject: Subject, proposed_rules: Vec<Rule> });
    fields!(ChangedFile { path: String, kind: ChangeKind, entry: EntryKind, added: usize, removed: usize, modes:
        Option<(u32, u32)>, commands: Vec<String>, moved_head: Option<String>, undoable: Undoable, uncertain: bool,
        kept: bool });
    fields!(Changes { files: Vec<ChangedFile>, can_redo: bool });
    fields!(ChatHit { chat: ChatSummary, excerpt: Option<String> });
    fields!(ChatSummary {
        id: String,
        title: String,
        workspace: String,
        updated_at: u64,
        status: ChatStatus,
        pinned: bool,
        unread: bool
    });
    fields!(Choices { leave: Vec<String>, include: Vec<String>, overwrite: Vec<String> });
    fields!(CommandApproval { command: String, description: Option<String>, cwd: String, timeout_seconds:
        Option<u64>, background: bool, parts: Vec<PartVerdict>, access: Access, access_choices: Vec<Access>,
        offers_read_only_switch: bool, not_covered: Vec<String> });
    fields!(CommandOutput { output: String, error: Option<String>, exit_code: i32 });
    fields!(CommandRun { command: String, output: String, ending: Ending, job_id: Option<String>, access: Access,
        more_access: Option<Access> });
    fields!(ContextUse { prompt: u64, tools: u64, messages: u64, results: u64 });
    fields!(DiffLine { kind: LineKind, text: String, marks: Vec<(usize, usize)> });
    fields!(Envelope { chat_id: Option<String>, seq: u64, event: Event });
    fields!(Error { code: ErrorCode, message: String, folder: Option<String> });
    fields!(FileDiff { path: String, kind: ChangeKind, encoding: Option<String>, crlf: bool, binary: bool, added:
        usize, removed: usize, hunks: Vec<Hunk>, omitted_lines: usize });
    fields!(FileEntry { name: String, path: String, is_directory: bool, size: u64, modified_time: u64 });
    fields!(FileRead { path: String, lines: Option<(u64, u64)>, format: Option<String> });
    fields!(FileReview { diff: FileDiff, kept_hunks: Vec<String>, conflict: Option<FileDiff>, image_before:
        Option<String>, image_after: Option<String> });
    fields!(FileStats { read: u64, changed: u64, lines_added: u64, lines_removed: u64 });
    fields!(Hunk { id: String, old_start: usize, new_start: usize, lines: Vec<DiffLine> });
    fields!(JobInfo { id: String, chat_id: Option<String>, command: String, started_at: u64, ending: Ending });
    fields!(JobOutput { job: JobInfo, output: String });
    fields!(JournalStatus {
        ready: bool,
        copied_files: usize,
        files_to_copy: usize,
        used_bytes: u64,
        budget_bytes: u64
    });
    fields!(McpPrompt { command: String, name: String, description: Option<String>, arguments: Vec<McpPromptArgument> });
    fields!(McpPromptArgument { name: String, description: Option<String>, required: bool });
    fields!(McpResource { mention: String, uri: String, name: String, description: Option<String> });
    fields!(McpServer { name: String, summary: String, state: McpState, problem: Option<String>, tools:
        Vec<McpTool>, signed_in: Option<KeySource>, editable: bool });
    fields!(McpTool { name: String, description: String, enabled: bool });
    fields!(ModelChoice { account: String, model: String });
    fields!(ModelInfo { id: String, name: String, context_window: Option<u64>, max_output_tokens: Option<u64>,
        images: Option<bool>, tools: Option<bool>, reasoning: Option<bool> });
    fields!(Options { home: Option<PathBuf>, provider: Option<String>, model: Option<String>, base_url:
        Option<String>, api_key: Option<String>, context_window: Option<u64>, trust: bool });
    fields!(Page { events: Vec<Event>, earlier: Option<i64> });
    fields!(PartVerdict { text: String, standing: Standing, note: String });
    fields!(Plugin { path: String, name: String, enabled: bool, commands: Vec<String>, problems: Vec<String> });
    fields!(Preferences { theme: Theme, language: Language, default_mode: Mode, max_steps: u32,
        allow_read_only_commands: bool, spending_limit_usd: Option<f64>, fallback_model: Option<ModelChoice>,
        undo_file_limit_mb: u32, undo_budget_mb: u32 });
    fields!(ProviderInfo { id: Provider, name: String, default_base_url: Option<String>, needs_key: bool,
        key_variable: Option<String> });
    fields!(Queued { id: String, text: String, steers: bool });
    fields!(Request { text: String, images: Vec<Vec<u8>>, mode: Option<Mode>, allow: Vec<Rule>, max_steps:
        Option<u32>, retries: Option<u32> });
    fields!(SavedRule { scope: Scope, list: RuleList, rule: Rule });
    fields!(SkillInfo { name: String, description: String, path: String, origin: SkillOrigin });
    fields!(SlashCommand { name: String, description: String, argument_hint: Option<String>, origin: SkillOrigin });
    fields!(Stats { turns: u64, requests: u64, input_tokens: u64, cached_tokens: u64, output_tokens: u64, cost_usd:
        Option<f64>, tools: BTreeMap<String, ToolStats>, files: FileStats });
    fields!(TelemetrySettings { endpoint: Option<String> });
    fields!(Todo { content: String, status: TodoStatus });
    fields!(ToolStats { calls: u64, failed: u64, cancelled: u64, duration_ms: u64 });
    fields!(Transcript { seq: u64, events: Vec<Event>, earlier: Option<i64> });
    fields!(Trust { fingerprint: String, trusted: bool, changed: bool, files: Vec<String>, effects:
        Vec<TrustEffect>, problem: Option<Error> });
    fields!(TrustEffect { kind: TrustEffectKind, name: String, text: String });
    fields!(UndoOutcome { restored: Vec<String>, conflicts: Vec<String>, not_covered: Vec<String>, failures:
        Vec<Error> });
    fields!(UndoPreview { files: Vec<ChangedFile>, not_covered: Vec<String> });
    fields!(WebHit { title: String, url: String });
    fields!(WebInfo { settings: WebSettings, key: KeySource, found_browser: Option<String> });
    fields!(WebSettings { search: Option<SearchBackEnd>, browser: Option<String> });
    fields!(WorkspaceInfo { path: String, name: String, branch: Option<String> });
    variants!(Access: ReadOnly Default Network Full);
    variants!(Attachment: Image(url) Path(path) Text(name text) Refused(failure));
    variants!(CallState: Validating Waiting Scheduled Executing Success Error Cancelled);
    variants!(ChangeKind: Created Modified Deleted);
    variants!(ChatStatus: Idle Running Waiting);
    variants!(Display: Read(files) Listed(entries) Searched(matches files) Definitions(definitions files)
        Edited(diffs) Command Todos(todos) Answered(question answer) Completed(result) Task(chat_id report cost_usd)
        Outside(text images) Page(url title screenshot console_errors) Found(hits));
    variants!(Ending: Exited(code) TimedOut(seconds) Stopped Running);
    variants!(EntryKind: File Folder Link);
    variants!(ErrorCode: FileNotFound PermissionDenied OutsideWorkspace FileTooLarge EncodingError WrongFileType
        UnreadableFile IgnoredPath StaleFile UnreadFile NoMatch AmbiguousMatch DiskFull Io BlockedCommand Denied
        Timeout Cancelled InvalidArguments NotFound LimitReached Conflict ChatBusy NoWorkspace NoModel
        InvalidSettings Storage BadKey QuotaSpent RateLimited Overloaded ContextOverflow ModelNotFound Network
        Provider Internal);
    variants!(Event: Chat(id) User(text turn images) Steered(text) Queue(messages) Instructions(path) Compacting
        Compacted(summary by_model cost_usd) Task(id chat_id) Mode(mode) Step Text(text) Reasoning(text)
        ToolCallDelta(id name text) Retry(attempt max_attempts wait_ms message) ToolCall(id name arguments)
        Usage(input_tokens output_tokens cached_tokens cost_usd context_window context reasoning_ms) ToolState(id
        state) ToolOutput(id text) ToolResult(id is_error state duration_ms changed_files display error)
        Approval(approval) ApprovalClosed(id) Notice(text) Rewound Error(code message) Finished(reason));
    variants!(ExportFormat: Markdown Json);
    variants!(Finish: Done Stopped StepLimit CostLimit Loop Failed Interrupted);
    variants!(KeySource: Keyring Environment Session None);
    variants!(Language: System English SimplifiedChinese);
    variants!(LineKind: Context Added Removed);
    variants!(Mode: Plan Ask Edit Auto Full);
    variants!(Provider: Anthropic OpenAi OpenAiCompatible OpenRouter DeepSeek Gemini Vertex Bedrock Ollama
        LmStudio);
    variants!(Rule: Prefix Command(command access exact) Edit(edit) Read(read) Tool(tool) Host(host));
    variants!(RuleList: Allow Ask Deny);
    variants!(Scope: Chat Workspace Everywhere);
    variants!(SearchBackEnd: Searxng(url) Brave(base_url));
    variants!(SkillOrigin: Plugin User Workspace);
    variants!(Span: Chat LastTurn Turn Since);
    variants!(Standing: Allowed Asks Risky);
    variants!(Subject: Command Edit(diffs) Read(paths) Question(question options) Web(url host private arguments)
        Call(arguments));
    variants!(Theme: System Light Dark);
    variants!(TodoStatus: Pending InProgress Completed);
    variants!(TrustEffectKind: Server Hook ToolCommand Rule Directory);
    variants!(Undoable: Yes IfChosen Conflict NotCovered);
}

#[tokio::test]
async fn a_host_of_that_version_runs_a_turn_and_undoes_it_on_one_thread() {
    let bench = Bench::new(&[]).await;
    bench.model.script([command("touch made"), say("Made.")]);
    let host = async {
        let engine = Engine::open(bench.options.clone())?;
        let mut events = engine.subscribe();
        engine.show(bench.path("")).await?;
        assert_eq!(engine.state().await?.workspace, Some(engine.shown()?.info()));
        let chat = engine.shown()?.start_chat(Request::new("Make it.")).await?;
        let mut finish = None;
        while finish.is_none() {
            for envelope in events.next_batch().await.unwrap() {
                match envelope.event {
                    Event::Approval { approval, .. } => engine.answer(&approval.id, Answer::allow())?,
                    Event::Finished { reason, .. } => finish = Some(reason),
                    _ => {}
                }
            }
        }
        assert_eq!((finish, bench.read("made")), (Some(Finish::Done), Some(String::new())));
        chat.undo(Span::Chat, Choices::default()).await?;
        engine.shut_down().await;
        Result::<()>::Ok(())
    };
    tokio::task::LocalSet::new().run_until(host).await.unwrap();
    assert_eq!(bench.read("made"), None);
}
