sentences! {
    /// Something that Belay did or saw. A `cause` is an error's own message, and stays in English.
    pub enum Notice {
        // The model and its provider.
        FallbackTookOver { old: String, new: String } = "{old} stayed overloaded, so {new} takes over for this turn.",
        ModelRepeats = "The model is repeating itself, and was told to try something else.",
        ReplyEmpty = "The model's reply was empty again. Ask once more, or switch the model.",
        ReplyFiltered = "The provider's content filter ended this reply. Try other words.",
        ImageRefused = "The provider refused an image, so the model sees a note in place of the images so far.",
        ReasoningRefused = "The provider refused the model's earlier reasoning, so the chat goes on without it.",
        SchemaRefused { tool: String } = "The provider refused the schema of `{tool}`, \
            so the model goes without that tool.",
        ParameterRefused { model: String, parameter: String } =
            "The provider refused `{parameter}` for {model}, so Belay leaves that out for this model.",
        NativeToolsRefused { model: String } =
            "{model} takes no tools from this server, so Belay describes them in the prompt.",
        BalanceLimitsReplies { tokens: u64 } =
            "The account's balance is low, so each reply is limited to {tokens} tokens. Add to it soon.",
        SpendingNotCounted { model: String } = "The price of {model} is not known, so the spending limit can't be kept. \
            Refresh the catalogue in Settings, or rely on the step limit.",
        ChangeOnlyClaimed = "The reply shows or claims a change that no call made. The model was asked to make it.",
        CommandNotPassed { command: String } = "`{command}` has not passed since the last edit. Run it to check.",
        CallNotMade = "A call in this reply was not made, since it read as an example, a quote or an offer.",
        NothingChanged = "Nothing was changed: no call in this turn edited a file.",

        // Messages.
        MessageNotExpanded { cause: String } = "{cause}",
        QueueWaits { cause: String } = "The next message was not sent. {cause}",
        RecordDamaged { cause: String } = "One record of this chat is damaged, and is left out here ({cause}). \
            The rest is whole, and File history has any changes that it made.",

        // Jobs.
        WaitingForJob = "Waiting for a job to end.",
        JobEndedWithRun { id: String, command: String } = "Job {id} was stopped, since this run ends: {command}",

        // Going back.
        CommitsUndone { branch: String, commit: String } =
            "You took back commits on {branch}. `git reset --soft {commit}` brings them back.",
        Reverted { paths: String } = "You reverted changes to {paths}.",
        Undone { paths: String } = "You took back changes to {paths}.",
        Redone { paths: String } = "You brought back changes to {paths}.",
        FilesStayed { paths: String } = "These files stayed as they are: {paths}.",
        WritesCutShort = "An undo, redo or merge was cut short. If it had begun to write, Belay finishes it \
            in the same folder, or puts it back if you had stopped it. Check your files.",
        BranchOpened = "You opened another branch of this chat. The files are as they were.",
        OldBudgetHolds = "The lower undoBudgetMb would drop earlier versions of files, \
            so the old limit holds until you accept that.",

        // Worktrees.
        BroughtOver { paths: String } = "You brought over changes to {paths}.",
        MergeUndone { paths: String } = "You took back from your folder what was brought over to {paths}.",
        MergeRedone { paths: String } = "You brought over again the changes to {paths}.",
        ConflictsMarked { paths: String } = "The worktree now has both sides of the conflicts in {paths}.",
        WorktreeRemoved = "The worktree was removed, so this chat now works in your folder. \
            File history has what was not brought over.",
        WorkKeptInGit { names: String } = "Git keeps the worktree's work under {names}.",
        WorkKeptInFolder { path: String } = "What the history can't hold was moved to {path}.",

        // Hooks.
        HookSays { text: String } = "{text}",
        HookFailed { event: String, command: String, status: i32, output: String } =
            "The {event} hook `{command}` failed with status {status}. {output}",
        HookTimedOut { event: String, command: String, seconds: u64 } =
            "The {event} hook `{command}` was stopped after {seconds} s. Raise its `timeout` if it needs longer.",
        HookStopped { event: String, command: String } = "The {event} hook `{command}` was stopped.",
        HookPrintedBadJson { event: String, command: String, cause: String } =
            "The {event} hook `{command}` printed JSON that Belay can't use: {cause}",
        HookDidNotRun { event: String, command: String, cause: String } =
            "The {event} hook `{command}` did not run. {cause}",
        HookKeyIgnored { event: String, command: String, key: String } =
            "The {event} hook `{command}` has the key `{key}`, which Belay does not know. It runs without it.",
        HookMatchesNothing { event: String, matcher: String } = "The {event} matcher `{matcher}` matches no tool. \
            Tools have names such as `execute_command` and `write_file`, or `Bash` and `Write`.",
        HookLeftOut { event: String, cause: String } = "The {event} hooks are left out: {cause}.",
        GuardAsksInstead { event: String, command: String, cause: String } =
            "Belay can't run the {event} hook `{command}`: {cause}. So each call that it would check asks you first.",
        GuardKeepsMessages { command: String, cause: String } =
            "Belay can't run the hook `{command}`, which checks each message: {cause}. \
            So none is sent until you remove it or switch it off.",
        HookStillChecking = "A hook was still checking this message, so the model does not get it. Send it again.",
        HookKeptMessage { reason: String, message: String } =
            "A hook kept this message from the model: {reason}\n{message}",
        StartHookObjects { reason: String } = "A SessionStart hook objects: {reason}",
        StopHookSendsBack { reason: String } = "A Stop hook sends the model back to work: {reason}",
        StopHookOverruled { times: u32, reason: String } =
            "A Stop hook has sent the model back {times} times, so the turn ends anyway: {reason}",

        // The configuration.
        FolderNotTrusted { part: String } = "This folder's {part} is not trusted, so it is not used.",
        FolderChanged { part: String } = "This folder's {part} has changed since you trusted it, so it is not used.",
        OnlyRestrictionsHold { part: String } =
            "This folder's {part} is not trusted as it is now, so only its deny and ask rules hold.",
        FileLeftOut { path: String, cause: String } = "{path} is left out. {cause}",
        FolderTooFull { path: String, limit: usize } = "{path} is left out, since it has over {limit} entries. Remove some.",
        InFile { path: String, note: Box<Notice> } = "{path}: {note}",
        NotUnderstood { cause: String } = "{cause}",
        KeysWithoutEffect { keys: String } = "These have no effect in Belay: {keys}.",
        RuleLeftOut { rule: String, cause: String } = "The rule `{rule}` is left out: {cause}.",
        RuleWidened { rule: String, cause: String } =
            "Belay can't follow the rule `{rule}`: {cause}. So it holds for every call of that tool.",
        ImportLeftOut { import: String, cause: String } = "@{import} is not imported. {cause}",
        ReplacedBy { path: String } = "{path} takes its place.",
        AboveTheWorkspace = "It lies above this workspace, so only its deny and ask rules hold. \
            Open its own folder to use the rest.",
        ToolAsksEachTime { tools: String } = "Belay can't keep {tools} to the listed calls, so each call asks you first.",
        KeptOutByRule = "A rule keeps it out.",
        OnlyForFiles { globs: String } = "The model gets it once it works on {globs}.",
        AllowedToolsIgnored = "A folder's `allowed-tools` allow nothing, so its commands ask as any other.",
        AgentKeepsModel { agent: String, model: String } =
            "The agent {agent} asks for the model {model}, which this account lacks. It uses the chat's model.",
        PluginNotFound { path: String } = "The plugin {path} is not a folder's full path. Correct it, or remove it.",
        PluginPartLeftOut { cause: String } = "{cause}",
        PluginHooksLeftOut { event: String, path: String, cause: String } =
            "The {event} hooks of the plugin {path} are left out: {cause}.",

        // Tools.
        ToolNameTaken { tool: String } = "There is a tool `{tool}` already, so a second one is left out. Rename it.",
        LanguageServerFailed { server: String, cause: String } =
            "The language server {server} failed, so edits may go unchecked. {cause}",
        LanguageServerSlow { server: String } =
            "The language server {server} did not answer in time. The work goes on, and is checked once it answers.",
        DiscoveryFailed { command: String, cause: String } = "`{command}` gave no tools. {cause}",
        DiscoveredNameUnfit { tool: String } =
            "The discovered tool {tool:?} is left out. Name it with letters, digits, `_`, `-` and `.`.",
        BrowserNotFound { name: String } =
            "The browser `{name}` was not found. Give its full path as `web.browser` in the settings.",
        McpSchemaUnfit { tool: String, server: String } =
            "The tool `{tool}` of the MCP server `{server}` is left out: its schema is not an object.",
        McpUnavailable { server: String, cause: String } = "The MCP server `{server}` is not available: {cause}",
        McpRestarted { server: String, cause: String } = "The MCP server `{server}` was started again: {cause}",
        McpSigningIn { server: String } =
            "The MCP server `{server}` waits for you to sign in. Finish that in the browser.",
        McpNeedsSignIn { server: String } = "The MCP server `{server}` needs you to sign in. Do so in Settings.",
        McpSignInFailed { server: String, cause: String } =
            "The MCP server `{server}` is not signed in to: {cause}. Try again in Settings.",
    }
}
