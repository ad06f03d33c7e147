# Runs the engine and the sampler, kills any process that it leaves, and writes the stamps and the exit status.
: "${id:?}" "${folder:?}" "${base:?}"

trap : HUP INT TERM
shell='sh'
! has bash || shell="bash --posix"
sampler() { exec $shell "$folder/sampler.sh" "$@" >>"$folder/counters" 6<&- 7>&- 9>&-; }
sampler sample $$ &
status=143
if [ ! -e "$folder/cancel" ]; then
  (cd "$base" && BENCHLENS_RUN=$id exec sh "$folder/engine.sh" 6<&-) >>"$folder/log" 2>&1
  status=$?
fi
kill $!
read -r now _ </proc/uptime && emit end "$now" >>"$folder/counters"
kill_run
sh "$folder/guard.sh" close >"$folder/stamps.new" && mv "$folder/stamps.new" "$folder/stamps"
(sampler health after)
echo $status >"$folder/status"
