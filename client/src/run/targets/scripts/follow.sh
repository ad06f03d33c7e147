# Sends the log from $offset on, until the run in $folder is over.
: "${folder:?}"

while :; do
  # Tested before the log is read, so that the last lines cannot be missed.
  if is_alive; then alive=yes; else alive=; fi
  size=$(stat_format %s "$folder/log")
  if [ "${size:-0}" -gt "$offset" ]; then
    send "$folder/log" $((size - offset)) "$offset"
    offset=$size
  fi
  [ -n "$alive" ] || break
  emit alive '' || exit 0
  sleep 0.25
done
[ -e "$folder/cancel" ] && emit cancelled ''
emit over "$(cat "$folder/status" 2>/dev/null)"
