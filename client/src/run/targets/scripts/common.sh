# Functions for all scripts. They run on the target, under any POSIX shell, with GNU or BusyBox tools.

# Prints a key and its value. frames.ts reads these lines.
emit() { printf '%s\t%s\n' "$1" "$2"; }

# Takes a file, a count and an offset. Prints a "bytes" line, and then those raw bytes.
send() {
  emit bytes "$2"
  tail -c "+$(($3 + 1))" "$1" | head -c "$2"
}

# Ends the script with an error's code and message. The status is 0, since the connection is sound.
fail() {
  emit "$1" "$2"
  exit 0
}

has() { command -v "$1" >/dev/null 2>&1; }

stat_format() { TZ=UTC0 LC_ALL=C stat -L -c "$@" 2>/dev/null; }

# The files and folders of a Vdbench tree: how many, their bytes, and the newest change.
tree_summary() {
  (cd "$1" && TZ=UTC0 LC_ALL=C find vdb*.dir vdb*.file -exec stat -c '%s %Y %y' {} +) 2>/dev/null |
    awk '{ bytes += $1; if ($3 $4 > exact) { exact = $3 $4; newest = $2 } }
         END { if (NR) printf "%.0f %s %d %s\n", bytes, newest, NR, exact }'
}

# Vdbench's format clears every folder in an anchor whose name starts with vdb, not only its own.
stray_folder_in() {
  for entry in "$1"/vdb*; do
    case $entry in *.dir) [ -L "$entry" ] || continue ;; esac
    [ -d "$entry" ] && printf '%s\n' "${entry##*/}" && return
  done
}

# Size, modification time, inode, and whatever else changes when a path is replaced or modified.
stamp() {
  if [ -f "$1" ]; then
    stat_format '%s %Y %i %y %w' "$1"
  elif [ -d "$1" ]; then
    # shellcheck disable=SC2046 # The summary is split into its fields.
    set -- "$(stat_format %i "$1")" $(tree_summary "$1")
    [ $# -eq 1 ] || echo "$2 $3 $1 $4 $5"
  fi
}

# Sets $runs to the folder for this account's runs, and creates it. Its path is plain, since Vdbench
# hands its report folder to a shell unquoted.
open_runs_folder() {
  [ "$(uname -s)" = Linux ] || fail unsupported "It runs $(uname -s), but a remote target must run Linux."
  for tool in awk find flock grep head ls readlink sed setsid sort stat tail tr; do
    has $tool || fail unsupported "The program $tool is missing. Install it there."
  done
  runs=${BENCHLENS_RUN_DIR:-}
  for folder in /var/tmp /tmp; do
    [ -z "$runs" ] && [ -w $folder ] && runs=$folder/benchlens-$(id -u)
  done
  (umask 077 && mkdir -p "$runs") 2>/dev/null
  [ -d "$runs" ] && [ -O "$runs" ] && [ ! -L "$runs" ] ||
    fail unsupported "This user has no folder of its own for runs (${runs:-/var/tmp}). Set BENCHLENS_RUN_DIR there to a folder that this user owns."
  part=$(find_replaceable "$runs")
  [ -z "$part" ] ||
    fail unsupported "Root cannot keep its runs in $runs, since another account can change $part. Set BENCHLENS_RUN_DIR there to another folder."
}

# Replaces a leading ~ in $work. A folder that is named like a variable is not created, since it would
# be on other storage than the user means.
expand_work_dir() {
  case ${work?} in \~ | \~/*) work=${BENCHLENS_ACCOUNT_HOME:-$HOME}${work#?} ;; esac
  [ -d "$work" ] || case /$work in
    */\$[A-Za-z_\{]*) fail work-dir "Its workDir $work contains a variable, which BenchLens does not expand. Write the full path in benchlens.json." ;;
  esac
}

# Under sudo, prints the first of these files, or of the folders above them, that an account other
# than root and the one that called sudo can change. Root must execute nothing from there.
find_replaceable() (
  [ -n "${BENCHLENS_ACCOUNT-}" ] || exit 0
  for given; do
    for file in "$given" "$(readlink -f "$given")"; do
      while [ -e "$file" ]; do
        # shellcheck disable=SC2046 # The fields are split.
        set -- $(stat_format '%u %A %U %G' "$file")
        case $1 in 0 | "$BENCHLENS_ACCOUNT") ;; *) echo "$file" && exit ;; esac
        # In a sticky folder only the owner replaces a file. A group of the owner's name is private.
        case $2 in
          d????????[tT]) ;;
          ????????w?) echo "$file" && exit ;;
          ?????w????) [ "$3" = "$4" ] || { echo "$file" && exit; } ;;
        esac
        case $file in */*) file=${file%/*} ;; *) break ;; esac
      done
    done
  done
)

# Under sudo, a run with hosts has a second folder, which its link "account" leads to. It belongs to
# the account, whose ssh and sshd cannot enter root's.
account_folder() { printf %s "${folder%/*}.${folder##*/}"; }

remove_run() {
  [ ! -L "${folder:?}/account" ] || rm -rf -- "$(account_folder)"
  rm -rf -- "$folder"
}

# Every process of a run carries its id in its environment, whatever group or session it joins.
run_pids() {
  grep -ls "BENCHLENS_RUN=${id:?}" /proc/[0-9]*/environ | awk -F/ '{ print $3 }'
}

# shellcheck disable=SC2046 # Each process id is a word.
signal_run() { kill "-$1" $(run_pids) 2>/dev/null; }

# Sends the run's processes SIGTERM, and a second later SIGKILL.
kill_run() {
  [ -n "$(run_pids)" ] || return 0
  signal_run TERM
  for _ in 1 2 3 4 5 6 7 8 9; do
    sleep 0.1
    [ -n "$(run_pids)" ] || return 0
  done
  signal_run KILL
}

# The kernel drops this lock when the last of a run's processes ends, however it ends.
is_alive() { [ -e "$folder/alive" ] && ! flock -n -s "$folder/alive" true; }
