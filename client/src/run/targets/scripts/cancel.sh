# Ends the run $id in $folder, and waits until it has.
: "${folder:?}"

# Its processes may have outlived its folder.
is_alive || { kill_run; exit 0; }
true >"$folder/cancel"
# A stopped supervisor would never close the run, and a stopped engine would not write its last figures.
supervisors=$(grep -lsF "$folder/supervisor.sh" /proc/[0-9]*/cmdline | awk -F/ '{ print $3 }')
for supervisor in $supervisors; do kill -CONT "$supervisor" "-$supervisor" 2>/dev/null; done
signal_run CONT
# The engine may be only just starting, so its processes are searched for several times.
for _ in 1 2 3 4 5; do
  kill_run
  is_alive || break
  sleep 0.05
done
[ -z "$(run_pids)" ] || fail stuck 'A process of the run is waiting for its device, and cannot be stopped. Check the device and the kernel log, and cancel again.'
for supervisor in $supervisors; do
  ! grep -qs '^State:[[:space:]]*[Tt]' "/proc/$supervisor/status" ||
    fail stuck "The process $supervisor, which supervises the run, is stopped and cannot be continued."
done
