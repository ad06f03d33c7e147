# Sends what the run in $folder has left.

for sign in status log; do
  [ -e "$folder/$sign" ] && say lastSign "$(facts %Y "$folder/$sign")" && break
done
[ -e "$folder/stamps" ] && say stamped '' && cat "$folder/stamps"

send_as() {
  [ -f "$1" ] || return 0
  say file "$2"
  send "$1" "$(facts %s "$1")" 0
}

for file in "$folder"/out/*; do send_as "$file" "${file##*/}"; done
# What a program has made by the way comes along, up to 10 MiB a file, however the run ended.
if cd "$folder/jobs" 2>/dev/null; then
  find . -type f -size -20481 ! -name input.out ! -name input.inp | while IFS= read -r file; do
    send_as "$file" "$(printf %s "${file#./}" | tr / -)"
  done
fi
