# Prints the user's functions: a line of names, then their definitions. One that would stand in for a program or a
# builtin is left out, since policy judged that program, unless it is a version manager's own wrapper.
belay_names= belay_helpers=
for belay_name in $(compgen -A function); do
    case $belay_name in
    conda | mamba | micromamba | pyenv | rbenv | nodenv | jenv | goenv | asdf | mise | fnm | ml | module) ;;
    _*) belay_helpers="$belay_helpers $belay_name"; continue ;;
    command_not_found_handle) continue ;;
    *) { type -P -- "$belay_name" || enable -- "$belay_name"; } >/dev/null 2>&1 && continue ;;
    esac
    belay_names="$belay_names $belay_name"
done
printf '%s\n' "$belay_names"
[ -z "$belay_names" ] || declare -f $belay_names $belay_helpers
printf '\0'
