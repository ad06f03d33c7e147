# Takes the queue lock, waits until no run holds the run lock, and then keeps the queue lock until
# standard input closes. Meanwhile the client checks the paths and starts its run.

open_runs_folder
exec 3<&0 8>>"${runs:?}/queue"
trap 'kill $waiting 2>/dev/null; exit 0' TERM
(cat <&3 >/dev/null; kill -TERM $$) 8>&- >/dev/null 2>&1 &

wait_for() {
  "$@" >/dev/null 2>&1 &
  waiting=$!
  wait $waiting
}

# Takes a folder of runs. It prints nothing while the other run is still being started.
find_live_run() {
  for folder in "$1"/*; do
    is_alive 2>/dev/null && printf %s "${folder##*/}" && return
  done
}

# Takes the descriptor of a queue lock, and the run lock beside it.
take_turn() {
  flock -n "$1" && flock -n "$2" true && return
  [ -n "$is_queued" ] || emit queued "$(find_live_run "${2%/*}")"
  is_queued=yes
  wait_for flock "$1"
  wait_for flock "$2" true
}

is_queued=
# Under sudo, the runs of the account itself count too.
if [ -n "${BENCHLENS_ACCOUNT_RUNS-}" ]; then
  exec 6<"$BENCHLENS_ACCOUNT_RUNS/queue"
  take_turn 6 "$BENCHLENS_ACCOUNT_RUNS/lock"
fi
take_turn 8 "$runs/lock"
emit locked ''
# If the connection drops unnoticed, the queue lock is released after this time.
wait_for sleep 120
