# Prints facts about the machine, its programs and its devices.
# Needs $work, $vdbench, $java, $fio, $node and $molpro.

# A version takes a second or two to ask for, so it is cached until the program's files change.
emit_program() {
  name=$1 path=$2 key=$3
  shift 3
  [ -n "$path" ] || return 0
  emit program "$name"
  emit path "$path"
  obstacle=$(find_obstacle "$name" "$path")
  [ -z "$obstacle" ] || { emit obstacle "$obstacle" && return; }
  kept=${runs:?}/version-$name-$(printf '%s' "$key" | sha256sum | head -c 16)
  if [ ! -s "$kept" ]; then
    if has timeout; then set -- timeout 20 "$@"; fi
    (cd "$runs" && "$@" 2>&1 | head -n 30) >"$kept.$$"
    mv "$kept.$$" "$kept"
  fi
  while IFS= read -r line; do emit printed "$line"; done <"$kept"
  # A failure is not cached, since its remedy may lie outside these files. Neither is the version
  # behind a version manager's link.
  [ ! -L "$path" ] && grep -q '[0-9]\.[0-9]\|vdbench5' "$kept" || rm -f "$kept"
}

# Takes a program's usual name and its setting. Under sudo, it is looked up on the account's PATH first.
locate() {
  found=$(PATH=${BENCHLENS_ACCOUNT_PATH:+$BENCHLENS_ACCOUNT_PATH:}$PATH command -v "$2" 2>/dev/null) &&
    [ -f "$found" ] && [ -x "$found" ] || return
  real=$(readlink -f "$found")
  # Launchers find their files from their real path. But snap and Volta link many names to one
  # program, which goes by the name that it was called by.
  case $1:${real##*/} in
    vdbench:* | molpro:* | "$1:$1"*) echo "$real" ;;
    *) echo "$(readlink -f "${found%/*}/")/${found##*/}" ;;
  esac
}

# Takes a program's usual name and its path. Prints why it would not run, or must not.
find_obstacle() {
  case $1 in
    vdbench) part=$(find_replaceable "$2" "${2%/*}/vdbench.jar" "${2%/*}/classes" "${2%/*}"/linux/* "$java") ;;
    *) part=$(find_replaceable "$2") ;;
  esac
  if [ -n "$part" ]; then
    echo "$2 is not run as root, since another account can change $part. Make root or your account its owner, and let no other account write to it (chown, chmod go-w)."
  elif interpreter=$(find_missing_interpreter "$2"); then
    echo "$2 is a script for $interpreter, which is not installed. Install it."
  elif [ "$1" = vdbench ] && [ -e "${2%/*}/vdbench.jar" ]; then
    check_native_library "${2%/*}"
  fi
}

find_missing_interpreter() {
  [ "$(head -c 2 "$1" 2>/dev/null | tr -d '\0')" = '#!' ] || return
  # shellcheck disable=SC2046 # The line is split into its words.
  set -- $(head -n 1 "$1" | tail -c +3 | tr -d '\r')
  case $1:${2-} in */env:-* | */env:*=* | */env:) return 1 ;; */env:*) shift ;; esac
  ! has "$1" && echo "$1"
}

# The word size and the processor in the header of an ELF file.
elf_machine() {
  [ "$(head -c 4 "$1" 2>/dev/null | tail -c 3)" = ELF ] || return
  { head -c 5 "$1" && head -c 20 "$1" | tail -c 2; } | sha256sum
}

# Takes Vdbench's folder. Vdbench tells its version before it loads its library, so that proves nothing.
check_native_library() {
  wanted=$(elf_machine "$java" || elf_machine /proc/$$/exe) || return 0
  for library in "$1"/linux/*.so; do
    [ "$(elf_machine "$library")" != "$wanted" ] || return 0
  done
  echo "Vdbench has no native library for this processor ($(uname -m)) in $1/linux. Build one from its source, or use fio."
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
  expand_work_dir
  # Under sudo it belongs to the account, if that can create it.
  [ -d "$work" ] || [ -z "${BENCHLENS_ACCOUNT-}" ] || $BENCHLENS_AS_ACCOUNT mkdir -p -- "$work" 2>/dev/null
  mkdir -p -- "$work" 2>/dev/null && work=$(readlink -f -- "$work") ||
    fail work-dir "Its workDir $work cannot be created. Check its permissions, or change workDir in benchlens.json."
  emit work "$work"
  emit free "$(LC_ALL=C stat -f -c '%a %S' "$work")"
fi

vdbench=$(locate vdbench "$vdbench") java=$(locate java "$java")
fio=$(locate fio "$fio") node=$(locate node "$node")
emit_program java "$java" "$(stat_format '%n %i %Y' "$java")" "$java" -version
emit_program fio "$fio" "$(stat_format '%n %i %Y' "$fio")" "$fio" --version
emit_program node "$node" "$(stat_format '%n %i %Y' "$node")" "$node" --version
molpro=$(locate molpro "$molpro")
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
