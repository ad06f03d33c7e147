# Runs the engine, sees to it that nothing of it is left, and notes how it ended.
# Needs $id, $folder and $base.

trap : HUP INT TERM
status=143
if [ ! -e "$folder/cancel" ]; then
  (cd "$base" && BENCHLENS_RUN=$id exec sh "$folder/engine.sh") >>"$folder/log" 2>&1
  status=$?
fi
end_members
sh "$folder/guard.sh" close >"$folder/stamps.new" && mv "$folder/stamps.new" "$folder/stamps"
echo $status >"$folder/status"
