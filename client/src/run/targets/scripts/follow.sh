# Sends the log from $offset on, until the run in $folder is over.

while :; do
  # Asked before the log is read, so that the last lines cannot be missed.
  if is_alive; then alive=yes; else alive=; fi
  size=$(facts %s "$folder/log")
  if [ "${size:-0}" -gt "$offset" ]; then
    send "$folder/log" $((size - offset)) "$offset"
    offset=$size
  fi
  [ -n "$alive" ] || break
  say alive '' || exit 0
  sleep 0.25
done
[ -e "$folder/cancel" ] && say cancelled ''
say over "$(cat "$folder/status" 2>/dev/null)"
