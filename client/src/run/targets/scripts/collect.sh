# Sends what the run in $folder has left.

[ -e "$folder/log" ] && say lastSign "$(facts %Y "$folder/log")"
[ -e "$folder/stamps" ] && say stamped '' && cat "$folder/stamps"
for file in "$folder"/out/*; do
  [ -f "$file" ] || continue
  say file "${file##*/}"
  send "$file" "$(facts %s "$file")" 0
done
