# Waits in line until no run is going, then holds the line until standard input closes.

open_runs
exec 3<&0 8>>"$runs/queue"
trap 'kill $waiting 2>/dev/null; exit 0' TERM
(cat <&3 >/dev/null; kill -TERM $$) 8>&- >/dev/null 2>&1 &

wait_for() {
  "$@" >/dev/null 2>&1 &
  waiting=$!
  wait $waiting
}

if ! flock -n 8 || ! flock -n "$runs/lock" true; then
  say queued ''
  wait_for flock 8
  wait_for flock "$runs/lock" true
fi
say locked ''
# A connection that drops in silence must not hold up the others for long.
wait_for sleep 120
