# Marks the reflog's entry for a commit, which tells it from one that the user made at the same time.
belay_git() {
    local word
    for word in "$@"; do
        case $word in
        am | cherry-pick | commit | merge | revert) GIT_REFLOG_ACTION="$word @STAMP@" command git "$@"; return ;;
        checkout | switch | rebase | bisect | stash) break ;;
        esac
    done
    command git "$@"
}
git() { belay_git "$@"; }
