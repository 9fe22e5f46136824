# Hands each call to Belay, as fields that end in NUL. The answer is `here`, or a status, the output and the errors.
exec {belay_input}<&0
git() {
    local word input=/dev/null status output errors fields=("$PWD")
    # Input that git would not read may be a loop's. The line's own may never end.
    for word in "$@"; do
        case $word in
        am | apply | - | -*F- | --*=- | *dev/stdin | -p | -i | --patch | --interactive | --stdin | --index-info)
            [ /dev/stdin -ef "/dev/fd/$belay_input" ] || { input=$(mktemp) && cat >"$input"; }
            break ;;
        esac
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
    elif [ "$input" = /dev/null ]; then
        command git "$@" && status=0 || status=$?
    else
        command git "$@" <"$input" && status=0 || status=$?
    fi
    [ "$input" = /dev/null ] || rm -f "$input"
    return "$status"
}
