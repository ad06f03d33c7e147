# Runs several shells behind this one, for multiplexer.ts. Each line of input is "open N", "in N TEXT",
# "eof N" or "close N". Each line of output is "out N BASE64" or "err N BASE64", without text at its end.
# Input passes only through pipes and the shell's own commands, since it may be a password for sudo.

for tool in base64 dd flock mkfifo mktemp; do
  command -v $tool >/dev/null || { echo "The program $tool is missing." >&2 && exit 1; }
done
pipes=$(mktemp -d) || exit

# The lock keeps the long lines of different shells apart.
say() { { flock 9 && printf '%s\n' "$1"; } 9<"$pipes"; }

# Takes "out" or "err", and a shell's number. Once that is closed, the shell's next write ends it.
pass_output() {
  exec <"$pipes/$2.$1"
  rm "$pipes/$2.$1"
  while piece=$(dd bs=65536 count=1 2>/dev/null | base64 -w 0) && [ -p "$pipes/$2.in" ]; do
    say "$1 $2 $piece" && [ -n "$piece" ] || break
  done
}

# It reads on after its shell has ended, or the loop below could block for ever.
pass_input() {
  trap '' PIPE
  while IFS= read -r line && [ "$line" != eof ]; do printf '%s\n' "${line#:}" 2>/dev/null; done
}

end_input() { [ ! -p "$1" ] || echo eof 1<>"$1"; }

end_all() {
  for pipe in "$pipes"/*.in; do end_input "$pipe"; done
  rm -rf "$pipes"
}

trap end_all EXIT
trap exit HUP PIPE TERM
echo benchlens-multiplexes
while IFS=' ' read -r request number text; do
  own=$pipes/$number
  case $request in
    open)
      mkfifo "$own.in" "$own.out" "$own.err" || exit
      pass_output out "$number" &
      pass_output err "$number" &
      { pass_input <&3 | sh >"$own.out" 2>"$own.err" 3<&- & } 3<>"$own.in"
      ;;
    in) [ ! -p "$own.in" ] || printf '%s\n' "${text%:}" 1<>"$own.in" ;;
    eof) end_input "$own.in" ;;
    close) end_input "$own.in" && rm -f "$own.in" ;;
  esac
done
