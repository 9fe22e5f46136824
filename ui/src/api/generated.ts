// Generated from the engine's types by `UPDATE_TYPES=1 cargo test --workspace --test engine types`.

/**
 * What a command may reach, from least to most.
 */
export type Access = "readOnly" | "default" | "network" | "full";

export type Account = { provider: Provider, baseUrl?: string, headers?: { [key in string]: string }, 
/**
 * Merged into each request's body. A null removes a field.
 */
extraBody?: { [key in string]: JsonValue }, 
/**
 * `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. Each model takes a subset.
 */
reasoningEffort?: string, temperature?: number, maxOutputTokens?: number, contextWindow?: number, 
/**
 * For a model without native tool calls: describe the tools in the prompt, and read calls from its text.
 */
toolsInPrompt?: boolean, 
/**
 * How long the server may stay silent before the attempt fails.
 */
idleTimeoutSeconds?: number, 
/**
 * Bedrock's region, or Vertex's location.
 */
region?: string, 
/**
 * Vertex's Google Cloud project.
 */
project?: string, 
/**
 * Bedrock's AWS profile.
 */
profile?: string, 
/**
 * Google's JSON credentials for Vertex, or an AWS credentials file for Bedrock.
 */
credentialsFile?: string, 
/**
 * The version of Anthropic's API, on Vertex too.
 */
apiVersion?: string, };

export type AccountInfo = { name: string, account: Account, key: KeySource, };

export type Answer = { allow: boolean, 
/**
 * With a denial: what to do instead. To a question: the reply.
 */
feedback?: string, 
/**
 * One of the command's `accessChoices`, instead of the proposed level.
 */
access?: Access, 
/**
 * Saves the proposed rules, with the granted access.
 */
remember?: Scope, 
/**
 * Switches on `allowReadOnlyCommands`.
 */
allowReadOnlyCommands?: boolean, };

/**
 * What a window needs to draw itself.
 */
export type AppState = { workspace: WorkspaceInfo | null, 
/**
 * Newest first, without folders that are gone.
 */
recent: Array<WorkspaceInfo>, 
/**
 * Folders that have chats and are gone. [`Workspace::relink`] takes one over.
 */
missing: Array<WorkspaceInfo>, 
/**
 * The workspace is the tour's, where a script stands in for the model.
 */
tour: boolean, userHome: string | null, 
/**
 * Commands can be sandboxed on this machine.
 */
sandbox: boolean, model: ModelChoice | null, defaultMode: Mode, 
/**
 * A mistake in the settings. No turn starts until it is corrected.
 */
problem: Failure | null, };

export type Approval = { id: string, 
/**
 * None for a command that the user ran outside any chat.
 */
chatId: string | null, workspace: string, tool: string, 
/**
 * Why this asks.
 */
reason: string, subject: Subject, 
/**
 * What an answer with `remember` saves. Empty if no rule could allow this.
 */
proposedRules: Array<Rule>, };

/**
 * How a dropped or pasted file goes into a message.
 */
export type Attachment = { "type": "image", url: string, } | { "type": "path", path: string, } | { "type": "text", name: string, text: string, } | { "type": "refused", failure: Failure, };

/**
 * Git is on another branch than when the changes were made.
 */
export type BranchChange = { then: string, now: string, };

/**
 * What a lower budget would drop, over all workspaces.
 */
export type BudgetPreview = { bytes: number, 
/**
 * Earlier versions of files.
 */
versions: number, 
/**
 * When the newest of them was replaced, in milliseconds since the Unix epoch.
 */
until: number | null, };

export type CallState = "validating" | "waiting" | "scheduled" | "executing" | "success" | "error" | "cancelled";

export type ChangeKind = "created" | "modified" | "deleted";

export type ChangedFile = { path: string, kind: ChangeKind, entry: EntryKind, 
/**
 * Lines. Both are 0 for a binary file, and past the first 500 files of a list.
 */
added: number, removed: number, 
/**
 * The mode before and after, if it changed.
 */
modes: [number, number] | null, 
/**
 * The commands that changed it. Empty if only file tools did.
 */
commands: Array<string>, 
/**
 * The one among them during which git's HEAD moved. Undo puts back files, not HEAD.
 */
movedHead: string | null, undoable: Undoable, 
/**
 * Why it is not plainly undoable, and the other path that this is about.
 */
reason: Reason | null, becauseOf: string | null, 
/**
 * Some change to it may have been the user's, and is undone only if chosen.
 */
uncertain: boolean, 
/**
 * The user has kept all of it.
 */
kept: boolean, 
/**
 * It is a folder or a huge file that came from here as a whole, and goes back as a whole.
 */
movedFrom: string | null, 
/**
 * A build made it.
 */
generated: boolean, 
/**
 * In a preview: the choices leave it, or replace it in spite of a conflict.
 */
left: boolean, overwrites: boolean, };

export type Changes = { files: Array<ChangedFile>, 
/**
 * An undo, a revert or a rewind can be taken back.
 */
canRedo: boolean, branch: BranchChange | null, };

export type ChatBranch = { id: number, 
/**
 * The first turn that the shown branch does not have, and its message. For the shown branch, its last.
 */
turn: number, title: string, turns: number, 
/**
 * Of its last entry, in milliseconds since the Unix epoch.
 */
at: number, current: boolean, };

export type ChatEvent = { "type": "chat", id: string, } | { "type": "user", text: string, turn: number, 
/**
 * As `data:` URLs.
 */
images?: Array<string>, } | { "type": "steered", text: string, } | { "type": "queue", messages: Array<Queued>, } | { "type": "instructions", path: string, } | { "type": "compacting", } | { "type": "compacted", summary: string | null, byModel: boolean, costUsd: number | null, } | { "type": "task", id: string, chatId: string, } | { "type": "mode", mode: Mode, } | { "type": "step", } | { "type": "text", text: string, } | { "type": "reasoning", text: string, } | { "type": "toolCallDelta", id: string, name: string, text: string, } | { "type": "retry", attempt: number, maxAttempts: number, waitMs: number, message: string, } | { "type": "toolCall", id: string, name: string, arguments: JsonValue, } | { "type": "usage", inputTokens: number, outputTokens: number, cachedTokens: number, 
/**
 * Null where the model has no known price.
 */
costUsd: number | null, contextWindow: number | null, 
/**
 * What filled the request.
 */
context: ContextUse, reasoningMs: number, } | { "type": "toolState", id: string, state: CallState, } | { "type": "toolOutput", id: string, text: string, } | { "type": "toolResult", id: string, isError: boolean, state: CallState, durationMs: number, 
/**
 * How many files the journal saw this call change.
 */
changedFiles: number, display: Display | null, error: Failure | null, } | { "type": "approval", approval: Approval, } | { "type": "approvalClosed", id: string, } | { "type": "notice", text: string, } | { "type": "rewound", } | { "type": "error", code: ErrorCode, message: string, } | { "type": "finished", reason: Finish, };

export type ChatHit = { chat: ChatSummary, 
/**
 * From the newest message with one of the words. None if only the title has them.
 */
excerpt: string | null, };

export type ChatStatus = "idle" | "running" | "waiting";

export type ChatSummary = { id: string, title: string, workspace: string, 
/**
 * Milliseconds since the Unix epoch.
 */
updatedAt: number, 
/**
 * In this process.
 */
status: ChatStatus, pinned: boolean, unread: boolean, };

/**
 * What the user decided about single paths. Each may be a folder, and relative to the workspace or absolute.
 * One that names no change is an error.
 */
export type Choices = { 
/**
 * These stay as they are, whatever else names them.
 */
leave: Array<string>, 
/**
 * These are undone although they are uncertain, or may be the last copy of something.
 */
include: Array<string>, 
/**
 * These get their old content in spite of a conflict. What they hold is saved first.
 */
overwrite: Array<string>, 
/**
 * If there are any, all others stay.
 */
only: Array<string>, };

export type CommandApproval = { command: string, description: string | null, cwd: string, 
/**
 * Ends the command. Without it, a command that runs for 30 s becomes a job.
 */
timeoutSeconds: number | null, background: boolean, parts: Array<PartVerdict>, 
/**
 * The proposed level.
 */
access: Access, 
/**
 * The levels that the user can choose from. Just `full` where there is no sandbox.
 */
accessChoices: Array<Access>, offersReadOnlySwitch: boolean, 
/**
 * Paths in the workspace whose changes could not be undone.
 */
notCovered: Array<string>, 
/**
 * Those among them that the command names to delete, move or overwrite.
 */
atRisk: Array<Uncovered>, };

export type CommandOutput = { 
/**
 * Standard output.
 */
output: string, 
/**
 * Standard error, if there was any.
 */
error?: string, exitCode: number, };

export type CommandRun = { command: string, 
/**
 * The end of the output, with its colours.
 */
output: string, ending: Ending, 
/**
 * The job that the command became, or that holds what it left running.
 */
jobId: string | null, access: Access, 
/**
 * The level that would probably have worked, if the failure looks like the sandbox's doing.
 */
moreAccess: Access | null, };

/**
 * What fills a request, in estimated tokens.
 */
export type ContextUse = { 
/**
 * The system prompt, with the user's instructions.
 */
prompt: number, tools: number, 
/**
 * What the user and the model said.
 */
messages: number, 
/**
 * What tools gave back.
 */
results: number, };

export type DiffLine = { kind: LineKind, 
/**
 * Without its line end.
 */
text: string, 
/**
 * The changed words, as `[start, end)` in UTF-16 units.
 */
marks: Array<[number, number]>, };

/**
 * A tool's result as the window shows it.
 */
export type Display = { "type": "read", files: Array<FileRead>, } | { "type": "listed", entries: number, } | { "type": "searched", matches: number, files: number, } | { "type": "definitions", definitions: number, files: number, } | { "type": "edited", diffs: Array<FileDiff>, } | { "type": "command" } & CommandRun | { "type": "todos", todos: Array<Todo>, } | { "type": "answered", question: string, 
/**
 * None if the user passed over the question, or nobody was there.
 */
answer: string | null, } | { "type": "completed", result: string, } | { "type": "task", chatId: string, report: string, costUsd: number | null, } | { "type": "outside", text: string, images: Array<string>, } | { "type": "page", url: string, title: string | null, 
/**
 * As a `data:` URL.
 */
screenshot: string | null, consoleErrors: Array<string>, } | { "type": "found", hits: Array<WebHit>, };

export type EncodingSource = "content" | "file" | "declared" | "default" | "guess";

/**
 * Why the wait for a command ended.
 */
export type Ending = { "type": "exited", code: number, } | { "type": "timedOut", seconds: number, } | { "type": "stopped" } | { "type": "running" };

export type EntryKind = "file" | "folder" | "link";

export type Envelope = { 
/**
 * None for the approval of a command that the user ran outside any chat.
 */
chatId: string | null, 
/**
 * Rises with each event of this process. A transcript holds all of its chat's events up to its own `seq`.
 */
seq: number, event: ChatEvent, };

export type ErrorCode = "file_not_found" | "permission_denied" | "outside_workspace" | "file_too_large" | "encoding_error" | "wrong_file_type" | "unreadable_file" | "ignored_path" | "stale_file" | "unread_file" | "no_match" | "ambiguous_match" | "disk_full" | "io" | "blocked_command" | "denied" | "timeout" | "cancelled" | "invalid_arguments" | "not_found" | "limit_reached" | "conflict" | "chat_busy" | "no_workspace" | "no_model" | "invalid_settings" | "storage" | "bad_key" | "quota_spent" | "rate_limited" | "overloaded" | "context_overflow" | "model_not_found" | "network" | "provider" | "internal";

export type ExportFormat = "markdown" | "json";

/**
 * A failure. Programs branch on `code`; `message` names the cause and the next step.
 */
export type Failure = { code: ErrorCode, message: string, 
/**
 * With `outside_workspace`: the folder that the user could add to `additionalDirectories`.
 */
folder?: string, };

export type FileDiff = { 
/**
 * Relative to the workspace, with `/` between its parts.
 */
path: string, kind: ChangeKind, 
/**
 * The file's encoding, unless it is plain UTF-8.
 */
encoding: string | null, crlf: boolean, 
/**
 * The content is not text, so there are no hunks.
 */
binary: boolean, added: number, removed: number, hunks: Array<Hunk>, 
/**
 * Lines left out of `hunks` because the diff is too long to show.
 */
omittedLines: number, };

/**
 * How a text file is read and written.
 */
export type FileEncoding = { name: string, source: EncodingSource, 
/**
 * The agent writes no new text on it but ASCII.
 */
doubtful: boolean, };

export type FileEntry = { name: string, 
/**
 * Absolute.
 */
path: string, isDirectory: boolean, size: number, 
/**
 * Milliseconds since the Unix epoch.
 */
modifiedTime: number, };

export type FileRead = { path: string, 
/**
 * The first and last line shown, if that was not the whole file.
 */
lines: [number, number] | null, 
/**
 * What the file is, unless it is UTF-8 text: `GBK`, `PDF`, `PNG 640×480`.
 */
format: string | null, };

export type FileReview = { 
/**
 * A link's diff is of its target.
 */
diff: FileDiff, keptHunks: Array<string>, 
/**
 * With a conflict: from the file as it is now to what overwriting would make of it.
 */
conflict: FileDiff | null, 
/**
 * `data:` URLs.
 */
imageBefore: string | null, imageAfter: string | null, };

/**
 * A file counts once for each call.
 */
export type FileStats = { read: number, 
/**
 * By edits and by commands.
 */
changed: number, 
/**
 * By edits.
 */
linesAdded: number, linesRemoved: number, };

export type FileVersion = { 
/**
 * Names the content, so a content that came twice has the same one.
 */
version: string, path: string, 
/**
 * In milliseconds since the Unix epoch.
 */
at: number, 
/**
 * `origin`, the chat and the command in words.
 */
by: string, size: number, origin: Origin, chatId: string | null, chatTitle: string | null, command: string | null, 
/**
 * The file is like this now.
 */
current: boolean, };

/**
 * Why a turn ended.
 */
export type Finish = "done" | "stopped" | "stepLimit" | "costLimit" | "loop" | "failed" | "interrupted";

export type HistoryFile = { path: string, 
/**
 * Of its last stored change.
 */
at: number, deleted: boolean, };

export type Hunk = { 
/**
 * It stays the same while other hunks come and go.
 */
id: string, 
/**
 * The number of the hunk's first line before the change, from 1.
 */
oldStart: number, newStart: number, lines: Array<DiffLine>, };

export type JobInfo = { id: string, chatId: string | null, command: string, startedAt: number, ending: Ending, };

export type JobOutput = { job: JobInfo, 
/**
 * The end of the output, with its colours.
 */
output: string, };

export type JournalStatus = { 
/**
 * The first look is over, so commands need not wait for it.
 */
ready: boolean, 
/**
 * How far the first look is.
 */
copiedFiles: number, filesToCopy: number, usedBytes: number, budgetBytes: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = "keyring" | "environment" | "session" | "none";

/**
 * The language of the window.
 */
export type Language = "system" | "en" | "zh-CN";

export type LineKind = "context" | "added" | "removed";

export type McpPrompt = { 
/**
 * What starts a message that uses it: `/mcp__SERVER__PROMPT`.
 */
command: string, name: string, description: string | null, arguments: Array<McpPromptArgument>, };

export type McpPromptArgument = { name: string, description: string | null, required: boolean, };

export type McpResource = { 
/**
 * What stands for it in a message: `@SERVER:URI`.
 */
mention: string, uri: string, name: string, description: string | null, };

export type McpServer = { name: string, 
/**
 * Its URL or command line as written, without its variables and headers.
 */
summary: string, state: McpState, 
/**
 * Why it can't be used, and what to do.
 */
problem: string | null, 
/**
 * Empty unless it is ready.
 */
tools: Array<McpTool>, 
/**
 * Where its tokens are, if it is ready and the user has signed in.
 */
signedIn: KeySource | null, 
/**
 * Its entry is in the user's own settings, so it can be switched off and removed.
 */
editable: boolean, };

export type McpState = "disabled" | "starting" | "ready" | "needsSignIn" | "signingIn" | "failed";

export type McpTool = { 
/**
 * As the model, rules and `tools.exclude` name it.
 */
name: string, description: string, 
/**
 * False if `tools.exclude` in the user's settings covers it.
 */
enabled: boolean, };

export type Mode = "plan" | "ask" | "edit" | "auto" | "full";

export type ModelChoice = { 
/**
 * A name under `providers` in the settings, or a provider's id.
 */
account: string, model: string, };

/**
 * A field is None where neither the provider nor the catalogue says.
 */
export type ModelInfo = { id: string, name: string, contextWindow: number | null, maxOutputTokens: number | null, images: boolean | null, tools: boolean | null, reasoning: boolean | null, price: Price | null, };

export type Moved = { from: string, to: string, };

export type Origin = "you" | "edit" | "command" | "uncertain" | "undo" | "redo" | "restore";

/**
 * Some whole turns of a chat.
 */
export type Page = { events: Array<ChatEvent>, 
/**
 * Where the page before this one ends. None at the chat's start.
 */
earlier: number | null, };

/**
 * One simple command of a command line, as the dialog lists it.
 */
export type PartVerdict = { text: string, standing: Standing, 
/**
 * A few words: `deletes files`, `no rule · writes gen.log`, `your rule: pytest`.
 */
note: string, };

export type Plugin = { 
/**
 * As the settings have it.
 */
path: string, name: string, enabled: boolean, 
/**
 * Its servers and hooks.
 */
effects: Array<TrustEffect>, 
/**
 * The names of its skills and commands.
 */
commands: Array<string>, 
/**
 * What is left out of it, and why.
 */
problems: Array<string>, };

export type Preferences = { theme: Theme, language: Language, 
/**
 * The mode of a new chat.
 */
defaultMode: Mode, 
/**
 * Model replies in one turn.
 */
maxSteps: number, allowReadOnlyCommands: boolean, 
/**
 * A turn pauses once it has cost this much.
 */
spendingLimitUsd: number | null, fallbackModel: ModelChoice | null, undoFileLimitMb: number, undoBudgetMb: number, };

/**
 * US dollars for a million tokens.
 */
export type Price = { input: number, output: number, cacheRead: number | null, cacheWrite: number | null, };

export type Provider = "anthropic" | "openai" | "openai-compatible" | "openrouter" | "deepseek" | "gemini" | "vertex" | "bedrock" | "ollama" | "lmstudio";

export type ProviderInfo = { id: Provider, name: string, 
/**
 * None where the user names the server, or the region does.
 */
defaultBaseUrl: string | null, needsKey: boolean, keyVariable: string | null, };

export type Queued = { id: string, text: string, 
/**
 * It reaches the model at the running turn's next step. Otherwise it opens a turn once that one is done.
 */
steers: boolean, };

/**
 * Why something stays as it is.
 */
export type Reason = "uncertain" | "lastCopy" | "changedSince" | "mixedEncodings" | "together" | "inUse" | "occupied" | "noCopy" | "cannotSave" | "notEmpty" | "left";

/**
 * A rule as users write it in their settings.
 */
export type Rule = string | { command: string, access?: Access, 
/**
 * Matches this command only, with no further words.
 */
exact?: boolean, } | { edit: string, } | { read: string, } | { tool: string, } | { host: string, };

export type RuleList = "allow" | "ask" | "deny";

export type SavedRule = { scope: Scope, list: RuleList, rule: Rule, };

/**
 * Where a rule holds.
 */
export type Scope = "chat" | "workspace" | "everywhere";

export type SearchBackEnd = { "provider": "searxng", url: string, } | { "provider": "brave", 
/**
 * In place of Brave's own.
 */
baseUrl?: string, };

export type SkillInfo = { name: string, description: string, 
/**
 * Of its `SKILL.md`: relative in the workspace, and absolute elsewhere.
 */
path: string, origin: SkillOrigin, };

export type SkillOrigin = "plugin" | "user" | "workspace";

export type Skipped = { path: string, reason: Reason, becauseOf: string | null, };

export type SlashCommand = { 
/**
 * Without the slash.
 */
name: string, description: string, argumentHint: string | null, origin: SkillOrigin, };

/**
 * Some turns of a chat. Turns count from 1.
 */
export type Span = { "type": "chat" } | { "type": "lastTurn" } | { "type": "turn", "turn": number } | { "type": "since", "turn": number };

export type Standing = "allowed" | "asks" | "risky";

/**
 * What a chat and its sub-tasks have used and done. Turns that were rewound do not count.
 */
export type Stats = { turns: number, 
/**
 * Those that the model answered.
 */
requests: number, 
/**
 * The cached ones included.
 */
inputTokens: number, cachedTokens: number, outputTokens: number, 
/**
 * Null where the model has no known price.
 */
costUsd: number | null, 
/**
 * By the tool's name.
 */
tools: { [key in string]: ToolStats }, files: FileStats, };

export type Subject = { "type": "command" } & CommandApproval | { "type": "edit", diffs: Array<FileDiff>, } | { "type": "read", paths: Array<string>, } | { "type": "question", question: string, options: Array<string>, } | { "type": "web", url: string, host: string, private: boolean, arguments: JsonValue, } | { "type": "call", arguments: JsonValue, };

/**
 * `telemetry` in the settings.
 */
export type TelemetrySettings = { 
/**
 * The base URL of a collector that takes OTLP over HTTP. Without one, nothing is recorded or sent.
 */
endpoint?: string, };

export type Theme = "system" | "light" | "dark";

export type Todo = { content: string, status: TodoStatus, };

export type TodoStatus = "pending" | "in_progress" | "completed";

export type ToolStats = { calls: number, failed: number, 
/**
 * Stopped, denied, or skipped after a denial.
 */
cancelled: number, durationMs: number, };

/**
 * A chat so far. Live events with a higher `seq` continue it.
 */
export type Transcript = { seq: number, events: Array<ChatEvent>, 
/**
 * Where the page before this one ends, if only the last page was asked for and there is more.
 */
earlier?: number, };

/**
 * A workspace's `.belay` and `.mcp.json`, as they are now.
 */
export type Trust = { 
/**
 * Names this content, for [`Workspace::set_trusted`].
 */
fingerprint: string, trusted: boolean, 
/**
 * The user trusted an earlier content.
 */
changed: boolean, files: Array<string>, effects: Array<TrustEffect>, 
/**
 * Why the files can't be read, and so can't be trusted.
 */
problem: Failure | null, };

/**
 * One thing that a configuration would run or allow.
 */
export type TrustEffect = { kind: TrustEffectKind, 
/**
 * A server's name, a hook's event and matcher, or a setting's key.
 */
name: string, 
/**
 * The command line, address, rule or path.
 */
text: string, };

export type TrustEffectKind = "server" | "hook" | "toolCommand" | "rule" | "directory";

/**
 * Something that a command names to delete, move or overwrite, and of which no copy can be made.
 */
export type Uncovered = { path: string, 
/**
 * Of all that is there.
 */
bytes: number, };

export type UndoOutcome = { 
/**
 * These were written, and exist.
 */
restored: Array<string>, deleted: Array<string>, moved: Array<Moved>, 
/**
 * All that was left, other than by a failure. A file that is restored too went back only in part.
 */
skipped: Array<Skipped>, 
/**
 * Those among the skipped that overwriting would take, and those that no choice would.
 */
conflicts: Array<string>, notCovered: Array<string>, failures: Array<Failure>, };

export type UndoPreview = { 
/**
 * The changes that would be taken back, or for a redo brought back.
 */
files: Array<ChangedFile>, 
/**
 * Paths that the journal does not cover, if a command ran that could have changed them.
 */
notCovered: Array<string>, branch: BranchChange | null, 
/**
 * The turns of the chat that a redo would bring back.
 */
turns: number, };

export type Undoable = "yes" | "ifChosen" | "conflict" | "notCovered";

export type WebHit = { title: string, url: string, };

export type WebInfo = { settings: WebSettings, 
/**
 * Where the search back end's key is.
 */
key: KeySource, 
/**
 * The program that `browser_action` starts. Without one the tool is not offered.
 */
foundBrowser: string | null, };

/**
 * `web` in the settings.
 */
export type WebSettings = { 
/**
 * Without one there is no `web_search`.
 */
search?: SearchBackEnd, 
/**
 * A full path, or a name on the PATH. Without one, Belay looks for Chrome, Chromium and Edge.
 */
browser?: string, };

export type WorkspaceInfo = { path: string, name: string, branch: string | null, };
