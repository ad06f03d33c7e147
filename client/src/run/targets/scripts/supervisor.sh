# Runs the engine, kills any process that it leaves, and writes the stamps and the exit status.
: "${id:?}" "${folder:?}" "${base:?}"

trap : HUP INT TERM
status=143
if [ ! -e "$folder/cancel" ]; then
  (cd "$base" && BENCHLENS_RUN=$id exec sh "$folder/engine.sh") >>"$folder/log" 2>&1
  status=$?
fi
kill_run
sh "$folder/guard.sh" close >"$folder/stamps.new" && mv "$folder/stamps.new" "$folder/stamps"
echo $status >"$folder/status"
