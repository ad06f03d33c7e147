# Runs the engine, sees to it that nothing of it is left, and notes how it ended.
# Needs $id, $folder and $base. Its arguments are the paths to stamp.

# Notes the first inode that each path has, so that a file moved there later is not taken for ours.
note_inodes() {
  while [ -d "$folder" ] && [ ! -e "$folder/status" ] && kill -0 $$; do
    number=0 isWaiting=
    for path; do
      number=$((number + 1))
      [ -s "$folder/inode-$number" ] && continue
      [ -e "$path" ] && facts %i "$path" >"$folder/inode-$number" || isWaiting=yes
    done
    [ -n "$isWaiting" ] || return
    sleep 0.2
  done
}

trap : HUP INT TERM
note_inodes "$@" 7>&- 9>&- &
status=143
if [ ! -e "$folder/cancel" ]; then
  (cd "$base" && BENCHLENS_RUN=$id exec sh "$folder/engine.sh") >>"$folder/log" 2>&1
  status=$?
fi
end_members
number=0
for path; do
  number=$((number + 1))
  first=$(cat "$folder/inode-$number" 2>/dev/null)
  [ -z "$first" ] || [ "$first" = "$(facts %i "$path")" ] || path=
  say stamp "$(stamp "$path")"
done >"$folder/stamps.new"
mv "$folder/stamps.new" "$folder/stamps"
echo $status >"$folder/status"
