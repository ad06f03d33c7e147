# Runs the engine, sees to it that nothing of it is left, and notes how it ended.
# Needs $id, $folder and $base. Its arguments are the paths to stamp.

trap : HUP INT TERM
status=143
if [ ! -e "$folder/cancel" ]; then
  (cd "$base" && BENCHLENS_RUN=$id exec sh "$folder/engine.sh") >>"$folder/log" 2>&1
  status=$?
fi
end_members
for path; do say stamp "$(stamp "$path")"; done >"$folder/stamps.new"
mv "$folder/stamps.new" "$folder/stamps"
echo $status >"$folder/status"
