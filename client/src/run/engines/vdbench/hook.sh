# What Vdbench runs before and after each point: a step of the guard, or a pause.
# Needs $id, $folder and a function guard.

# Takes an rd's number and the seconds after each of its runs, which all have the same endcmd.
pause() {
  counter=${folder:?}/paused-$1
  echo >>"$counter"
  shift "$(wc -l <"$counter")"
  sleep "${1:-0}"
}

[ "$1" != pause ] || { "$@"; exit; }
(guard "$@") && exit

# Vdbench would go on after a command that fails, so this one ends it, and does not return first.
trap '' TERM
signal_run TERM
sleep 5
signal_run KILL
