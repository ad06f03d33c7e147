# Prints facts about the machine, its programs and its devices.
# Needs $work, $vdbench, $java, $fio, $node and $molpro.

# A version takes a second or two to ask for, so it is cached until the program's files change.
emit_program() {
  name=$1 path=$2 key=$3
  shift 3
  [ -n "$path" ] || return 0
  kept=${runs:?}/version-$name-$(printf '%s' "$key" | sha256sum | head -c 16)
  if [ ! -s "$kept" ]; then
    if has timeout; then set -- timeout 20 "$@"; fi
    (cd "$runs" && "$@" 2>&1 | head -n 30) >"$kept.$$"
    mv "$kept.$$" "$kept"
  fi
  emit program "$name"
  emit path "$path"
  while IFS= read -r line; do emit printed "$line"; done <"$kept"
  # A failure is not cached, since its remedy may lie outside these files.
  grep -q '[0-9]\.[0-9]\|vdbench5' "$kept" || rm -f "$kept"
}

locate() {
  found=$(command -v "$1" 2>/dev/null) && [ -f "$found" ] && [ -x "$found" ] && readlink -f "$found"
}

emit_clock() { emit clock "$(date +%s.%N)"; }

open_runs_folder
emit_clock
emit host "$(uname -n)"
emit os "$(uname -srm)"
emit cpus "$(grep -c ^processor /proc/cpuinfo)"
emit memoryKiB "$(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)"
emit runs "$runs"
emit addresses "$(parse_addresses 2>/dev/null </proc/net/fib_trie)"
emit caller "${SSH_CONNECTION%% *}"
emit runsKey "$(first_line /proc/sys/kernel/random/boot_id) $(stat_format %d:%i "$runs")"
emit_clock
if [ "$work" != - ]; then
  work=${work:-$runs/work}
  case $work in \~/*) work=$HOME/${work#??} ;; esac
  mkdir -p -- "$work" 2>/dev/null && work=$(readlink -f -- "$work") ||
    fail work-dir "Its workDir $work cannot be created."
  emit work "$work"
  emit free "$(LC_ALL=C stat -f -c '%a %S' "$work")"
fi

vdbench=$(locate "$vdbench") java=$(locate "$java") fio=$(locate "$fio") node=$(locate "$node")
emit_program java "$java" "$(stat_format '%n %i %Y' "$java")" "$java" -version
emit_program fio "$fio" "$(stat_format '%n %i %Y' "$fio")" "$fio" --version
emit_program node "$node" "$(stat_format '%n %i %Y' "$node")" "$node" --version
molpro=$(locate "$molpro")
emit_program molpro "$molpro" "$(stat_format '%n %i %Y' "$molpro")" "$molpro" --version
# Asked for a profile that does not exist, Vdbench prints its version and ends before it listens.
emit_program vdbench "$vdbench" "$(stat_format '%n %i %Y' "$vdbench" "$vdbench.jar" "$java")" \
  env PATH="${java:+${java%/*}:}$PATH" "$vdbench" -f no-such-profile -o "version-output-$$"
rm -rf "$runs/version-output-$$"
emit_clock

scan_uses 2 /proc/self/mountinfo
emit_unseen
for entry in /sys/class/block/*; do
  # Each path of a multipathed NVMe namespace is listed too, but has no node and cannot be opened.
  [ -e "$entry/dev" ] && read -r sectors <"$entry/size" && [ "$sectors" != 0 ] || continue
  entry=$(readlink -f "$entry")
  emit_device "$entry"
  emit_device_uses "$entry"
done
