sentences! {
    /// What the text of a command line gives cause to fear.
    #[derive(Copy, Eq)]
    pub enum Hazard {
        // Blocked in every mode.
        DeletesSystem = "it deletes the system or a home folder",
        ChangesSystemModes = "it changes the permissions of the whole system",
        OverwritesDisk = "it overwrites a disk",
        FormatsDisk = "it formats a disk",
        ForkBomb = "it is a fork bomb",

        // Deserves a warning.
        DeletesFiles = "deletes files",
        DiscardsChanges = "discards changes",
        ChangesPackage = "changes a public package",
        DeletesOnGitHub = "deletes on GitHub",
        DeletesContainers = "deletes containers or volumes",
        DeletesInfrastructure = "deletes infrastructure",
        StopsComputer = "stops this computer",
        OverwritesRemote = "overwrites remote history",
        DropsCommits = "can drop commits",
        RewritesHistory = "rewrites history",
        OtherUser = "runs as another user",

        // Its first words don't tell what it does.
        ChangesGitSettings = "changes git's settings",
        SetsVariables = "sets variables",
        EvaluatesVariable = "evaluates a variable",
        UnknownArguments = "arguments not known in advance",
        UnknownFiles = "files not known in advance",

        // More may run than its parts show.
        PowerShell = "it is PowerShell",
        CommandPrompt = "it is read by cmd.exe",
        UnknownProgram = "a program's name is known only when it runs",
        ShellReadsInput = "a shell runs whatever it is sent",
        BashInOtherShell = "it gives bash's own syntax to another shell",
        UnknownScript = "a shell runs text that is known only then",
        Coprocess = "it starts a coprocess",
        DefinesFunction = "it defines a function",
        OpenParenthesis = "a parenthesis is not closed",
        StrayParenthesis = "a parenthesis is not opened",
        OpenArray = "an array is not closed",
        OpenCondition = "a condition is not closed",
        OpenQuote = "a quote is not closed",
        OpenBacktick = "a backtick is not closed",
        OpenBrace = "a brace is not closed",
        OpenHereDocument = "a here-document is not closed",
        HereDocumentInLine = "a here-document ends in mid-line",
        OddCasePattern = "a case pattern can't be followed",
        NoRedirectionTarget = "a redirection has no target",
        OldArithmetic = "it uses `$[`",
        FalseArithmetic = "its `((` is not arithmetic",
        QuotesInArithmetic = "it has quotes in arithmetic",
        QuoteInExpansion = "it has a single quote inside `${{}}`",
        ProcessInExpansion = "it starts a process inside `${{}}`",
    }
}
