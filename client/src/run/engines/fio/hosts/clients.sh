# The steps of a run with fio on several hosts, after those of steps.sh and links.sh. Each hd has a
# client of its own, so that a job file can reach no other host. A crew lists hds as HD:HOST:SOCKET.

# Takes a crew's member.
member() {
  IFS=: read -r hd host socket <<MEMBER
$1
MEMBER
}

# Takes a host, an hd and a link. Adds the link's job to the hd's fill, unless another host fills it.
add_fill() {
  [ -e "$links/shares-$1-$3" ] && return
  if [ ! -e "fill.hd$2.fio" ]; then
    cp fill.fio "fill.hd$2.fio"
    crew="$crew $2:$1:$4"
  fi
  cat "fill.hd$2.$3" >>"fill.hd$2.fio"
}

start_clients() {
  for one in $crew; do
    member "$one"
    cp "$name.hd$hd.fio" out/
    while IFS= read -r line; do tell "$host" "line job-$hd $line"; done <"$name.hd$hd.fio"
    ask "$host" "make_gate $hd"
  done
  await
  for one in $crew; do
    member "$one"
    # Asked to end, a client writes to its server first. If that is gone, it must still print.
    (trap '' PIPE && exec "$fio" --output-format=json+ --eta=never --client="sock:$socket" \
      --remote-config="gate-$hd" --status-interval="$interval" "$@") >"report-$hd" 2>&1 &
    clients="$clients $!"
    ask "$host" "wait_at_gate $hd"
  done
  until_at_gates
  : >"$links/cpu"
  read -r began _ </proc/uptime
  for one in $crew; do
    member "$one"
    tell "$host" "beat $began"
    ask "$host" "open_gate $hd"
  done
}

# A client that cannot reach its server ends, and then nobody comes to the gate.
until_at_gates() {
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
    going=
    for client in $clients; do
      if kill -0 "$client" 2>/dev/null; then
        going="$going $client"
      else
        wait "$client" || status=$?
      fi
    done
    clients=$going
    [ -n "$clients" ] && [ $status -eq 0 ] || return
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
  kill -TERM $clients 2>/dev/null
  tries=100
  for client in $clients; do
    while kill -0 "$client" 2>/dev/null && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
  done
}

# As measure in steps.sh, for the hds in $crew.
measure_on_hosts() {
  name=$1 report=out/$2 interval=$3 warmup=$4
  shift 4
  clients= status=0 measured=0
  [ -n "$crew" ] || return 0
  start_clients "$@"
  watch_clients
  stop_clients
  for one in $crew; do
    member "$one"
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

# A client prints one document at its end, with every report that it has had. This makes of it what
# a fio of its own would have printed. It fails where there is no report.
cat >unbundle.awk <<'AWK'
function close_document() { if (reports++) print "    }\n  ]\n}" }
!inside && $0 == "{" { inside = 1; next }
!inside { sub(/^<[^>]*> /, ""); if ($0 ~ /^(fio|client)/) print; next }
$0 == "    {" { lines = 0; isSum = 0; next }
$1 == "\"jobname\"" { isSum = $0 ~ /"All clients"/ }
$1 == "\"groupid\"" { isFirst = $3 + 0 == 0 }
$0 !~ /^    },?$/ { entry[++lines] = $0; next }
isSum { next }
{
  if (isFirst) { close_document(); print "{\n  \"jobs\" : [" } else print "    },"
  print "    {"
  for (line = 1; line <= lines; line++) print entry[line]
}
END { close_document(); print "exit " (reports > 1 ? 0 : 1) }
AWK
