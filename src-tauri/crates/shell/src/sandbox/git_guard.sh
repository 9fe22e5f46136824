# Git goes on past a file that it can't write, and the next commit would record that file as changed. So this
# refuses, before anything is done, what would have to write one of the files that the sandbox keeps read-only.
git() {
    local lead=() kept=(@KEPT@) word names=() changed= untracked=no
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
    differ() { changed+=$("${ask[@]}" diff --no-ext-diff --name-only "$@" -- "${kept[@]}" 2>/dev/null || :); }
    case "${1-} ${2-}" in
    checkout\ * | switch\ * | rebase\ * | bisect\ * | reset\ --hard | reset\ --keep | reset\ --merge)
        for word in "${names[@]}"; do
            "${ask[@]}" rev-parse -q --verify "$word" >/dev/null 2>&1 ||
                word=$("${ask[@]}" for-each-ref --count=1 --format='%(refname)' "refs/remotes/*/$word" 2>/dev/null)
            [ -z "$word" ] || differ HEAD "$word"
        done ;;
    mv\ * | rm\ *) for word in "${names[@]}"; do [[ $word == . || ! -e $word/.git ]] || changed+="$word/.git "; done ;;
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
    command git "${lead[@]}" "$@"
}
