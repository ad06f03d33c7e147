# The steps of a run with fio on several hosts, after those of steps.sh and targetSide.sh. Each hd has a
# client of its own, so that a job file can reach no other host. $members lists the hds as
# HD:HOST:SOCKET.
: "${fio:?}" "${links:?}" "${linked:?}"

# Splits an entry of $members into $hd, $host and $socket.
read_member() {
  IFS=: read -r hd host socket <<MEMBER
$1
MEMBER
}

# Takes a host, an hd and a link. Adds the link's job to the hd's fill, unless another host fills it.
add_fill() {
  [ -e "$links/shares-$1-$3" ] && return
  if [ ! -e "fill.hd$2.fio" ]; then
    cp fill.fio "fill.hd$2.fio"
    members="$members $2:$1:$4"
  fi
  cat "fill.hd$2.$3" >>"fill.hd$2.fio"
}

# As find_queues in steps.sh. Each argument is a host and the arguments of its probe_queues. $queues
# gets the words that hold on every host.
find_queues_on_hosts() {
  [ "$*" != "${probed-}" ] || return 0
  probed=$* queues=
  : >"$links/queues"
  for one; do ask "${one%% *}" "echo queues \$(probe_queues ${one#* })"; done
  await
  for word in io_uring libaio parallel; do
    [ "$(grep -c $word "$links/queues")" -ne $# ] || queues="$queues $word"
  done
}

start_clients() {
  for one in $members; do
    read_member "$one"
    cp "$name.hd$hd.fio" out/
    while IFS= read -r line; do tell "$host" "line job-$hd $line"; done <"$name.hd$hd.fio"
    ask "$host" "make_barrier $hd"
  done
  await
  for one in $members; do
    read_member "$one"
    # Asked to end, a client writes to its server first. If that is gone, it must still print.
    (trap '' PIPE && exec "$fio" --output-format=json+ --eta=never --client="sock:$socket" \
      --remote-config="pipe-$hd" --status-interval="$interval" "$@") >"report-$hd" 2>&1 &
    clients="$clients $!"
    ask "$host" "wait_at_barrier $hd"
  done
  wait_for_servers
  : >"$links/cpu"
  read -r began _ </proc/uptime
  for one in $members; do
    read_member "$one"
    tell "$host" "beat $began"
    ask "$host" "release_barrier $hd"
  done
}

# Waits until each server has opened its job pipe. A client that cannot reach its server exits, and
# that server would never open it.
wait_for_servers() {
  for number in $awaited; do
    until [ -e "$links/did-$number" ]; do
      require_hosts
      for client in $clients; do kill -0 "$client" 2>/dev/null || { awaited= && return; }; done
      sleep 0.05
    done
  done
  await
}

# Returns when all clients have ended, or one has failed, or a host has, or the run is cancelled.
watch_clients() {
  shown=
  while [ -z "$cancelled" ] && all_is_well; do
    running=
    for client in $clients; do
      if kill -0 "$client" 2>/dev/null; then
        running="$running $client"
      else
        wait "$client" || status=$?
      fi
    done
    clients=$running
    [ -n "$clients" ] && [ "$status" -eq 0 ] || return
    read -r now _ </proc/uptime
    seconds=$((${now%.*} - ${began%.*}))
    [ "$seconds" = "$shown" ] || echo "going $seconds"
    shown=$seconds
    sleep 0.1
  done
}

# A client prints what it has when it is asked to end. One whose host hangs may never do so.
stop_clients() {
  [ -n "$clients" ] || return 0
  for client in $clients; do kill -TERM "$client" 2>/dev/null; done
  tries=100
  for client in $clients; do
    while kill -0 "$client" 2>/dev/null && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
  done
}

# As measure in steps.sh, for the hds in $members.
measure_on_hosts() {
  name=$1 report=out/$2 interval=$3 warmup=$4
  shift 4
  clients='' status=0 measured=0
  [ -n "$members" ] || return 0
  start_clients "$@"
  watch_clients
  stop_clients
  for one in $members; do
    read_member "$one"
    echo "hd $hd"
    LC_ALL=C awk -f unbundle.awk "report-$hd" |
      LC_ALL=C awk -v report="$report.hd$hd.json" -v interval="$interval" -v warmup="$warmup" -f condense.awk ||
      status=1
    rm "report-$hd"
    read -r own <measured
    measured=$((measured + own))
  done
  echo "began $began"
  cat "$links/cpu"
  # A server that is ended reports as if its work were done, so each host must still answer.
  if [ -z "$cancelled" ] && all_is_well; then
    awaited=
    for one in $linked; do ask "$one" require_server; done
    (await) >/dev/null
    awaited=
  fi
  if [ $status -eq 0 ] && [ -z "$cancelled" ] && all_is_well; then return; fi
  echo stopped
  require_hosts
  echo "failed $status"
  exit 1
}
