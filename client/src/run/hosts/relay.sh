# In root's part on a host: starts the part's scripts for the account that the target logs in to.
# The target cannot give sudo a password, since it works without a client. See relayCall.sh.
: "${folder:?}"

mkfifo "$folder/calls" && chown "${BENCHLENS_ACCOUNT:-0}" "$folder/calls" || exit
(
  exec 0<>"$folder/calls" 7>&- 9>&-
  while read -r call script arguments; do
    # shellcheck disable=SC2086 # The arguments are words, as they are after ssh.
    sh "$folder/$script" $arguments <"$call/in" >"$call/out" 2>"$call/errors" &
  done
) &
ln "$folder/calls" "$folder/account/calls" || exit
