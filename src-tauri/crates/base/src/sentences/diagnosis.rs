sentences! {
    /// What a check of the machine found, with the cure if it found a fault. A `cause` stays in English.
    pub enum Diagnosis {
        /// The cause names its own cure.
        CheckFailed { cause: String } = "{cause}",
        CheckTimedOut { seconds: u64 } = "This check did not end within {seconds} s. Try it again.",
        SettingsRead { path: String } = "No mistake was found in {path}.",
        ModelChosen { model: String, account: String } = "{model} of {account} is chosen.",
        NoModelChosen = "No model is chosen. Choose one in Settings, or set BELAY_PROVIDER and BELAY_MODEL.",

        // Providers and keys.
        ProviderAnswers { address: String } = "{address} answers, and lists its models.",
        ProviderKeyInKeyring = "Its key is in the keyring. The provider was not contacted.",
        ProviderKeyInEnvironment = "Its key is in the environment. The provider was not contacted.",
        ProviderKeyInMemory = "Its key is kept until Belay quits. The provider was not contacted.",
        ProviderNotTried = "It signs in without a key, and that was not tried. Test it in Settings.",
        ProviderSilent { address: String, seconds: u64 } = "{address} gave no answer in {seconds} s. \
            Check that the server is running, and check the base URL and any proxy.",
        ProviderListsNothing { address: String, cause: String } = "{address} answers, but gave no list of models. \
            Some servers have none. If chats fail too, check the base URL.\n{cause}",
        KeyringWorks = "The keyring answers, so keys can be kept there.",
        KeyringMissing { cause: String } = "The keyring can't be used, so a key that you enter lasts until Belay quits. \
            On Linux, start GNOME Keyring, KWallet or KeePassXC. Or give keys in environment variables.\n{cause}",
        KeyringSilent { seconds: u64 } = "The keyring gave no answer in {seconds} s. Unlock it, then check again.",

        // Programs.
        ShellWorks { program: String } = "Commands run in {program}.",
        ShellFails { program: String, cause: String } = "{program} could not run a command. Install it again.\n{cause}",
        LoginShellSilent = "Your login shell failed or took over 10 s, so commands lack the PATH that it sets. \
            Mend its start-up files, or the SHELL variable. Then start Belay again.",
        GitWorks { version: String } = "Version {version} is installed.",
        GitMissing { cause: String } = "Git does not run, and commits and worktrees need it. Install git.\n{cause}",
        GitHasNoAuthor = "Git does not know who you are, so commits fail. \
            Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.",
        BrowserFound { path: String } = "{path} is installed.",
        BrowserMissing = "None was found, so the model has none. Install Chrome, Chromium or Edge.",
        BrowserIsSnap { path: String } = "{path} is a snap, which can't see the profile that Belay prepares for it. \
            Install Chrome or Edge from its maker's package.",

        // The sandbox.
        SandboxWorks = "Commands are confined.",
        SandboxNotOnSystem = "Belay has no sandbox for this system.",
        BubblewrapMissing = "`bwrap` was not found. Install bubblewrap.",
        SandboxHeldByAppArmor { cause: String } = "{cause}\nAppArmor keeps bubblewrap from making a namespace. \
            Install Belay's .deb, which brings a profile, or run: sudo apt install apparmor-profiles && \
            sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && \
            sudo systemctl reload apparmor\nThen start Belay again.",
        SandboxLacksNamespaces { cause: String } = "{cause}\nAllow unprivileged user namespaces \
            (see `sysctl user.max_user_namespaces`). A container must allow them too.\nThen start Belay again.",
        SandboxInsideAnother { cause: String } = "{cause}\nStart Belay outside any other sandbox.",
        BubblewrapIsRecent { version: String } = "Version {version} is installed.",
        BubblewrapIsOld { version: String } = "Version {version} is installed. Before 0.12, a job that swaps a folder \
            for a link just as another command starts can have empty files made outside the sandbox. \
            Upgrade it, unless your system has patched that.",
        ChatNetworkWorks = "A chat's commands share a private loopback, and reach hosts through a proxy.",
        ChatNetworkFails { cause: String } = "{cause}. Servers and downloads then need `network` access. \
            It takes `nsenter`, from util-linux.",
        RehearsalWorks = "A command can be tried on a view of the files.",
        RehearsalNeedsSandbox = "It needs the sandbox.",

        // Watches.
        WatchesFree { free: usize } = "A project can have {free} watches, and needs one for each of its folders.",
        WatchesSuffice { needed: usize, free: usize } = "This folder needs about {needed} watches, and can have {free}.",
        WatchesTooFew { needed: usize, free: usize, limit: usize } = "This folder needs about {needed} watches, and \
            can have only {free}. Undo still works, but walks the whole folder for each command. \
            Run `sudo sysctl fs.inotify.max_user_watches={limit}`, and keep that setting in /etc/sysctl.d.",
        WatchQueueRefused { cause: String } = "Nothing can be watched: {cause}. \
            Close some programs, or raise `fs.inotify.max_user_instances` with sysctl.",
        TooLargeToWatch { most: usize } = "Belay watches at most {most} folders, and this one has more. \
            Undo still works, but walks the whole folder for each command. Open a smaller folder.",
        UnwatchableFileSystem = "This folder's file system may not report each change. \
            Undo still works, but walks the whole folder for each command. A local disk is faster.",

        // Language servers.
        LanguageServerFound { program: String } = "`{program}` is installed, and starts when it is needed.",
        LanguageServerMissing { install: String } = "No server is installed, so edits are not checked for errors. \
            To get one, run: {install}",
        LanguageServerNotFound { program: String } = "`{program}` was not found. \
            Install it, or correct its entry under `languageServers` in the settings.",
        LanguageServerNeedsSandbox { program: String } = "`{program}` is installed, but it runs the folder's code and \
            there is no sandbox. To use it anyway, name it under `languageServers` in the settings.",
    }
}
