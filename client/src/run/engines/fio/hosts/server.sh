# fio's server on a host. Whoever reaches its socket can have it run any command, so that is in a
# folder that only this account can enter. It ends with the run's part. Needs $fio.

require_server() {
  is_alive && kill -0 $server 2>/dev/null || fault server-died -
}

chmod 700 . || fault engine-failed -
"$fio" --server="sock:$folder/fio.sock" </dev/null >server.log 2>&1 &
server=$!
until [ -S fio.sock ]; do
  require_server
  sleep 0.05
done

# A server looks for orders only once a second, so hosts would start up to a second apart. Hence it
# reads its job file from a pipe, and gets it only when all are waiting there. These take an hd.
make_gate() {
  rm -f "gate-$1" "pass-$1" && mkfifo "gate-$1" "pass-$1"
}

wait_at_gate() {
  exec 3>"gate-$1"
  cat "pass-$1" >&3 &
}

open_gate() {
  cat "job-$1" >"pass-$1" && rm "job-$1"
}
