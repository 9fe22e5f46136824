# Read by `sh` from its input, after a line that sets $wanted. The braces make it read all before it runs any.
# A line that starts with BELAY is for the window.
{
  folder="$HOME/.local/share/belay/programs"
  own="$folder/belay-$wanted"
  fits() { [ "$("$1" remote --check 2>/dev/null </dev/null)" = "$wanted" ]; }

  touch -c "$own" 2>/dev/null
  other=
  for program in "$own" "$(command -v belay)" "$HOME/.local/bin/belay" "$HOME/.cargo/bin/belay"; do
    [ -x "$program" ] || continue
    fits "$program" && exec "$program" remote
    other=$program
  done
  printf '\nBELAY missing %s\t%s\t%s\n' "$(uname -sm)" "$own" "$other"

  read -r size || exit
  (umask 077 && mkdir -p "$folder") || exit
  # Those that no window has used for a month, and what a broken connection left.
  find "$folder" -type f \( -mtime +30 -o -name '*.part' -mtime +0 \) -exec rm -f {} +
  part="$own.$$.part"
  printf '\nBELAY send\n'
  if head -c "$size" >"$part" && [ "$(($(wc -c <"$part")))" = "$size" ] && chmod 700 "$part"; then
    fits "$part" && mv "$part" "$own" && exec "$own" remote
    "$part" remote --check >&2 </dev/null
    printf '\nBELAY unfit\n'
  fi
  rm -f "$part"
  exit 1
}
