# Starts the run whose files are in $folder. Its processes inherit the account's run lock (9), and
# the lock that shows this run to be alive (7).
: "${folder:?}"

exec 9>>"${folder%/*}/lock" 7>>"$folder/alive"
# Under sudo, the supervisor also holds the run lock of the account itself (6).
account_runs=${BENCHLENS_ACCOUNT_RUNS-}
[ -z "$account_runs" ] || exec 6<"$account_runs/lock"
if [ -z "$shares_lock" ] && ! { flock -n 9 && { [ -z "$account_runs" ] || flock -n 6; }; }; then
  remove_run
  fail busy 'Another run has started.'
fi
flock 7
: >"$folder/log"
setsid sh "$folder/supervisor.sh" </dev/null >/dev/null 2>&1 &
emit started ''
