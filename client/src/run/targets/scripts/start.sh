# Starts the run whose files are in $folder. Its processes inherit both locks.

exec 9>>"${folder%/*}/lock" 7>>"$folder/alive"
if [ -z "$shares_lock" ] && ! flock -n 9; then
  rm -rf "$folder"
  fail busy 'Another run has started.'
fi
flock 7
: >"$folder/log"
setsid sh "$folder/supervisor.sh" </dev/null >/dev/null 2>&1 &
say started ''
