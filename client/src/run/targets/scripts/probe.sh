# Looks at the machine and its programs. Needs $work, $vdbench, $java, $fio, $node and $molpro.

# A version takes a second or two to ask for, so it is kept for as long as the files stay the same.
say_program() {
  name=$1 path=$2 key=$3
  shift 3
  [ -n "$path" ] || return 0
  kept=$runs/version-$name-$(printf '%s' "$key" | sha256sum | head -c 16)
  if [ ! -s "$kept" ]; then
    if has timeout; then set -- timeout 20 "$@"; fi
    (cd "$runs" && "$@" 2>&1 | head -n 30) >"$kept.$$"
    mv "$kept.$$" "$kept"
  fi
  say program "$name"
  say path "$path"
  while IFS= read -r line; do say printed "$line"; done <"$kept"
  # A failure is asked about afresh, since its remedy may lie outside these files.
  grep -q '[0-9]\.[0-9]\|vdbench5' "$kept" || rm -f "$kept"
}

locate() {
  found=$(command -v "$1" 2>/dev/null) && [ -f "$found" ] && [ -x "$found" ] && readlink -f "$found"
}

say_clock() { say clock "$(date +%s.%N)"; }

open_runs
say_clock
say host "$(uname -n)"
say os "$(uname -srm)"
say cpus "$(grep -c ^processor /proc/cpuinfo)"
say memoryKiB "$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)"
say runs "$runs"
say addresses "$(awk '/32 host/ && last !~ /^127[.]/ { printf "%s ", last } { last = $2 }' /proc/net/fib_trie 2>/dev/null)"
say caller "${SSH_CONNECTION%% *}"
say runsKey "$(first_line /proc/sys/kernel/random/boot_id) $(facts %d:%i "$runs")"
say_clock
if [ "$work" != - ]; then
  work=${work:-$runs/work}
  case $work in "~/"*) work=$HOME/${work#??} ;; esac
  mkdir -p -- "$work" 2>/dev/null && work=$(readlink -f -- "$work") ||
    fail work-dir "Its workDir $work cannot be created."
  say work "$work"
  say free "$(LC_ALL=C stat -f -c '%a %S' "$work")"
fi

vdbench=$(locate "$vdbench") java=$(locate "$java") fio=$(locate "$fio") node=$(locate "$node")
say_program java "$java" "$(facts '%n %i %Y' "$java")" "$java" -version
say_program fio "$fio" "$(facts '%n %i %Y' "$fio")" "$fio" --version
say_program node "$node" "$(facts '%n %i %Y' "$node")" "$node" --version
molpro=$(locate "$molpro")
say_program molpro "$molpro" "$(facts '%n %i %Y' "$molpro")" "$molpro" --version
# Asked for a profile that does not exist, Vdbench prints its version and ends before it listens.
say_program vdbench "$vdbench" "$(facts '%n %i %Y' "$vdbench" "$vdbench.jar" "$java")" \
  env PATH="${java:+${java%/*}:}$PATH" "$vdbench" -f no-such-profile -o "version-output-$$"
rm -rf "$runs/version-output-$$"
say_clock

survey_uses 2 /proc/self/mountinfo
say_unseen
for entry in /sys/class/block/*; do
  # Each path of a multipathed NVMe namespace is listed too, but has no node and cannot be opened.
  [ -e "$entry/dev" ] && read -r sectors <"$entry/size" && [ "$sectors" != 0 ] || continue
  entry=$(readlink -f "$entry")
  say_device "$entry"
  say_device_uses "$entry"
done
