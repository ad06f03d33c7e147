# Ends the run $id in $folder, and waits until it has.
: "${folder:?}"

# Its processes may have outlived its folder.
is_alive || { kill_run; exit 0; }
: >"$folder/cancel"
# The engine may be only just starting, so its processes are searched for several times.
for _ in 1 2 3 4 5; do
  kill_run
  is_alive || break
  sleep 0.05
done
[ -z "$(run_pids)" ] || fail stuck 'A process of the run is waiting for its device, and cannot be ended.'
