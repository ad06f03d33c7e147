# What Vdbench runs before and after each point: a step of the guard, a pause or a skip.
# Needs $id, $folder and a function guard.

# Takes an rd's number and the seconds after each of its runs, which all have the same endcmd.
pause() {
  [ ! -e "${folder:?}/skipped-$1" ] || return 0
  counter=$folder/paused-$1
  echo >>"$counter"
  shift "$(wc -l <"$counter")"
  sleep "${1:-0}"
}

# Takes an rd's number, the file by which a client calls it needless, and the request for Vdbench.
skip() {
  [ -e "${folder:?}/$2" ] || return 0
  echo "$3" >"$folder/monitor"
  : >"$folder/skipped-$1"
}

case $1 in pause | skip) "$@"; exit ;; esac
(guard "$@") && exit

# Vdbench would go on after a command that fails, so this one ends it, and does not return first.
trap '' TERM
signal_run TERM
sleep 5
signal_run KILL
