# Starts the run whose files are in $folder. Its processes inherit the account's run lock (9), and
# the lock that shows this run to be alive (7).
: "${folder:?}"

exec 9>>"${folder%/*}/lock" 7>>"$folder/alive"
if [ -z "$shares_lock" ] && ! flock -n 9; then
  rm -rf "$folder"
  fail busy 'Another run has started.'
fi
flock 7
: >"$folder/log"
setsid sh "$folder/supervisor.sh" </dev/null >/dev/null 2>&1 &
emit started ''
