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

if ! flock -n 8 || ! flock -n "$runs/lock" true; then
  emit queued ''
  wait_for flock 8
  wait_for flock "$runs/lock" true
fi
emit locked ''
# If the connection drops unnoticed, the queue lock is released after this time.
wait_for sleep 120
