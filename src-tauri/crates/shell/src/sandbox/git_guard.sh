# Git goes on past a file that it can't write, and the next commit would record that file as changed. So this
# refuses, before anything is done, what would have to write one of the files that the sandbox keeps read-only.
# It also refuses what would overwrite an ignored file or strand a commit, which git does with no question.
git() {
    local lead=() kept=(@KEPT@) word names=() changed= lost= untracked=no
    while [[ ${1-} == -* ]]; do
        case $1 in -C | -c) lead+=("$1"); shift ;; esac
        lead+=("${1-}")
        shift || break
    done
    local ask=(command git "${lead[@]}")
    for word in "${@:2}"; do
        case $word in
        --) [ "$1" = stash ] || names=(); break ;;
        -) names+=('@{-1}') ;;
        --all | -a | -[!-]*a*) untracked=all ;;
        --include-untracked | -u* | -[!-]*u*) untracked=normal ;;
        -*) ;;
        *) names+=("$word") ;;
        esac
    done
    differ() {
        local top path
        top=$("${ask[@]}" rev-parse --show-toplevel 2>/dev/null) || return 0
        changed+=$("${ask[@]}" diff --no-ext-diff --name-only "$@" -- "${kept[@]}" 2>/dev/null || :)
        while IFS= read -r -d '' path; do
            [ ! -e "$top/$path" ] || lost="the ignored file $path. Move that away first."
        done < <(command git -C "$top" diff --no-renames --name-only --diff-filter=AD -z "$@" -- 2>/dev/null |
            command git -C "$top" check-ignore -z --stdin 2>/dev/null)
    }
    case "${1-} ${2-}" in
    checkout\ * | switch\ * | rebase\ * | bisect\ * | reset\ --hard | reset\ --keep | reset\ --merge)
        for word in "${names[@]}"; do
            "${ask[@]}" rev-parse -q --verify "$word" >/dev/null 2>&1 ||
                word=$("${ask[@]}" for-each-ref --count=1 --format='%(refname)' "refs/remotes/*/$word" 2>/dev/null)
            [ -n "$word" ] || continue
            differ HEAD "$word"
            if [[ $1 == checkout || $1 == switch ]] && [ "$word" != HEAD ] && ! "${ask[@]}" symbolic-ref -q HEAD >/dev/null 2>&1 &&
                [ -z "$("${ask[@]}" for-each-ref --count=1 --contains HEAD 2>&1)" ]; then
                lost="the commits of this detached HEAD. Give them a branch first."
            fi
        done ;;
    mv\ * | rm\ *)
        names=("${@:2}")
        [[ $1 == rm || $# -lt 2 ]] || unset 'names[$# - 2]'
        [ ${#names[@]} = 0 ] || changed=$("${ask[@]}" ls-files --stage -- "${names[@]}" 2>/dev/null | sed -n 's/^160000 [^ ]* ./the submodule/p') ;;
    merge\ *) for word in "${names[@]}"; do differ "HEAD...$word"; done ;;
    cherry-pick\ * | revert\ *)
        for word in "${names[@]}"; do [[ $word == *..* ]] || word+='^!'; differ "$word"; done ;;
    stash\ pop | stash\ apply)
        word=${names[1]-0}
        [[ $word == *[!0-9]* ]] || word="stash@{$word}"
        differ "$word^" "$word" ;;
    stash\ drop | stash\ clear | stash\ list | stash\ show) ;;
    stash\ *)
        changed=$("${ask[@]}" status --porcelain -u$untracked -- "${kept[@]}" 2>/dev/null || :)
        [[ $untracked == all && -d .belay ]] && changed=.belay
        # Belay's empty stand-in for `.belay` can't be removed, so git must take it for ignored.
        if [ $untracked = normal ]; then
            word=$("${ask[@]}" config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")
            { cat "$word" 2>/dev/null; printf '\n/.belay\n'; } >"$TMPDIR/.belay-excludes"
            lead+=(-c "core.excludesFile=$TMPDIR/.belay-excludes")
        fi ;;
    esac
    unset -f differ
    if [ -n "$changed" ]; then
        echo "Belay did not run \`git $1\`: it would have to change what is on a read-only file system here: $changed" >&2
        return 1
    fi
    if [ -n "$lost" ]; then
        echo "Belay did not run \`git $1\`: it would lose $lost" >&2
        return 1
    fi
    belay_git "${lead[@]}" "$@"
}
