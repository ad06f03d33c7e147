# Replaces the account's shell by one of root's. It comes after common.sh. $mode is sudo's -n or -S.
# Since this shell is replaced, a password that sudo does not read can reach nothing that executes it.
: "${mode:?}" "${prompt:?}"

# The client sends nothing but a password before the first line here, and "benchlens-go" after it.
# shellcheck disable=SC2016 # Root's shell expands these.
as_root='echo benchlens-is-root; while read -r line && [ "$line" != benchlens-go ]; do :; done; unset line; export "$@"; exec sh'

uid=$(id -u)
[ "$uid" != 0 ] || exec sh -c "$as_root" sh BENCHLENS_ACCOUNT=
has sudo || { echo benchlens-has-no-sudo >&2 && exit 1; }

# Root's run takes the locks of this account too.
account_runs=$(open_runs_folder >/dev/null && true >>"${runs:?}/queue" && true >>"$runs/lock" && echo "$runs")
if setpriv --help 2>/dev/null | grep -q reuid; then
  as_account="setpriv --reuid=$uid --regid=$(id -g) --groups=$(id -G | tr ' ' ,)"
else
  as_account="sudo -n -u #$uid --"
fi

echo "benchlens-sudo-is $$" >&2
# With -k, sudo ignores an earlier authentication, which could expire in the middle of a run.
exec env LC_ALL=C sudo -k -H "$mode" -p "$prompt" -- sh -c "$as_root" sh \
  "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
  "LC_ALL=${LC_ALL-}" \
  "SSH_CONNECTION=${SSH_CONNECTION-}" \
  "BENCHLENS_NO_SMART=${BENCHLENS_NO_SMART-}" \
  "BENCHLENS_RUN_DIR=${BENCHLENS_RUN_DIR:+${BENCHLENS_RUN_DIR%/}-root}" \
  "BENCHLENS_ACCOUNT=$uid" \
  "BENCHLENS_ACCOUNT_HOME=$HOME" \
  "BENCHLENS_ACCOUNT_PATH=$PATH" \
  "BENCHLENS_ACCOUNT_AGENT=${SSH_AUTH_SOCK-}" \
  "BENCHLENS_ACCOUNT_RUNS=$account_runs" \
  "BENCHLENS_AS_ACCOUNT=$as_account"
