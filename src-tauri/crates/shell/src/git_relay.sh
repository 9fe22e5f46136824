# Hands each call to Belay, as fields that end in NUL. The answer is `here`, or a status, the output and the errors.
git() {
    local word input= status output errors fields=("$PWD")
    for word in "$@"; do
        case $word in - | -F- | --*=-) IFS= read -r -d '' input; break ;; esac
    done
    fields+=("$input")
    for word in "${!GIT_AUTHOR_@}" "${!GIT_COMMITTER_@}"; do fields+=("$word=${!word}"); done
    fields+=(git "$@")
    {
        printf '%s\0' "${#fields[@]}" "${fields[@]}" >&9
        IFS= read -r -d '' status <&9 && IFS= read -r -d '' output <&9 && IFS= read -r -d '' errors <&9
    } 9<>/dev/tcp/127.0.0.1/@PORT@
    if [ "${status:-here}" != here ]; then
        printf %s "$output"
        printf %s "$errors" >&2
        return "$status"
    elif [ -n "$input" ]; then
        printf %s "$input" | command git "$@"
    else
        command git "$@"
    fi
}
