# fio's server on a host. Whoever reaches its socket can have it run any command, so that is in a
# folder that only this account can enter. It ends with the run's part.
: "${fio:?}" "${folder:?}"

require_server() {
  { is_alive && kill -0 "$server" 2>/dev/null; } || fault server-died -
}

chmod 700 . || fault engine-failed -
"$fio" --server="sock:$folder/fio.sock" </dev/null >server.log 2>&1 &
server=$!
until [ -S fio.sock ]; do
  require_server
  sleep 0.05
done

# A server polls for commands only once a second, so hosts would start up to a second apart. Hence it
# reads its job file from a pipe, and gets it only when every server waits on its pipe. These take an hd.
make_barrier() {
  rm -f "pipe-$1" "release-$1" && mkfifo "pipe-$1" "release-$1"
}

wait_at_barrier() {
  exec 3>"pipe-$1"
  cat "release-$1" >&3 &
}

release_barrier() {
  cat "job-$1" >"release-$1" && rm "job-$1"
}
