# What all scripts share. They run on the target, under any POSIX shell, with GNU or BusyBox tools.

say() { printf '%s\t%s\n' "$1" "$2"; }

# Announces so many raw bytes of a file, from an offset, and sends them.
send() {
  say bytes "$2"
  tail -c "+$(($3 + 1))" "$1" | head -c "$2"
}

fail() {
  say "$1" "$2"
  exit 0
}

has() { command -v "$1" >/dev/null 2>&1; }

facts() { TZ=UTC0 LC_ALL=C stat -L -c "$@" 2>/dev/null; }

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
    facts '%s %Y %i %y %w' "$1"
  elif [ -d "$1" ]; then
    set -- "$(facts %i "$1")" $(tree_summary "$1")
    [ $# -eq 1 ] || echo "$2 $3 $1 $4 $5"
  fi
}

# Runs live at a plain path of their own, since Vdbench hands its report folder to a shell unquoted.
open_runs() {
  [ "$(uname -s)" = Linux ] || fail unsupported "It runs $(uname -s), and only Linux can be probed."
  for tool in awk find flock grep head ls readlink sed setsid sort stat tail tr; do
    has $tool || fail unsupported "It lacks the program $tool."
  done
  runs=${BENCHLENS_RUN_DIR:-}
  for folder in /var/tmp /tmp; do
    [ -z "$runs" ] && [ -w $folder ] && runs=$folder/benchlens-$(id -u)
  done
  (umask 077 && mkdir -p "$runs") 2>/dev/null
  [ -d "$runs" ] && [ -O "$runs" ] && [ ! -L "$runs" ] ||
    fail unsupported "It has no folder for runs that this user owns (${runs:-/var/tmp})."
}

# Every process of a run carries its id in its environment, whatever group or session it joins.
members() {
  grep -ls "BENCHLENS_RUN=$id" /proc/[0-9]*/environ | awk -F/ '{ print $3 }'
}

# Asks a run's processes to end, and after a second no longer asks.
end_members() {
  pids=$(members)
  [ -z "$pids" ] && return
  kill -TERM $pids 2>/dev/null
  for _ in 1 2 3 4 5 6 7 8 9; do
    sleep 0.1
    pids=$(members)
    [ -z "$pids" ] && return
  done
  kill -KILL $pids 2>/dev/null
}

# The kernel drops this lock when the last of a run's processes ends, however it ends.
is_alive() { [ -e "$folder/alive" ] && ! flock -n -s "$folder/alive" true; }
