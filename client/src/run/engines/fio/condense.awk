# fio prints a whole JSON document for each interval, which over hours would be gigabytes. This
# keeps the last as the report, and of each one prints, for every job and direction:
#   tally JOB DIRECTION BYTES MILLISECONDS COUNT MEAN MAX NANOSECONDS:COUNT...
# All are sums since the start, and only the latency bins that have changed are listed. The
# latencies are those that fio lists last, which include the submission. While fio is live, each
# report also gets the ticks of the machine's processors: cpu BUSY ALL
# With hasClock, each report begins with its time: clock MILLISECONDS
function say_cpu(  text, ticks, busy) {
  if (isLive && (getline text <"/proc/stat") > 0 && split(text, ticks) > 8) {
    busy = ticks[2] + ticks[3] + ticks[4] + ticks[7] + ticks[8]
    printf "cpu %.0f %.0f\n", busy, busy + ticks[5] + ticks[6] + ticks[9]
  }
  close("/proc/stat")
}
BEGIN { say_cpu() }
!inside && $0 == "{" { inside = 1; lines = 0; job = -1; ios = 0; bytes = 0; ms = 0 }
!inside && $1 == "exit" { status = $2; ended = 1; next }
!inside { if (NF && said++ < 20) { print "said " $0; fflush() } next }
{ document[++lines] = $0; key = $1; value = $3; gsub(/"/, "", key); sub(/,$/, "", value) }
$1 == "exit" { status = $2; ended = 1; inside = 0; next }
inBins && /}/ { inBins = 0 }
inBins { if (seen[job, direction, key] != value "") bins = bins " " key ":" value; seen[job, direction, key] = value ""; next }
key == "timestamp_ms" && hasClock { print "clock " value }
key == "jobname" { job++; direction = ""; isSplit = 0 }
key == "error" && value != "0" { print "error " job " " value }
value == "{" && key ~ /^(read|write|trim|mixed|sync)$/ { direction = key; bins = ""; isSplit += key == "read" }
key == "bins" && $0 !~ /}/ { inBins = 1 }
# Where fio lists reads and writes, "mixed" only repeats them.
key == "bw_min" && (direction ~ /^(read|write)$/ || field["io_bytes"] + 0 && (direction == "trim" || direction == "mixed" && !isSplit)) {
  # Before 3.18, and where it keeps no times, fio counts only the I/Os that it has issued.
  count = field["N"] == "" || hasClock && field["N"] == 0 && field["io_bytes"] + 0 ? field["total_ios"] : field["N"]
  print "tally " job " " direction " " field["io_bytes"] " " field["runtime"] " " count " " field["mean"] " " field["max"] bins
  ios += count
  bytes += field["io_bytes"]
  if (field["runtime"] + 0 > ms) ms = field["runtime"] + 0
}
key ~ /^(io_bytes|runtime|total_ios|N|mean|max)$/ { field[key] = value }
$0 == "}" {
  inside = 0
  say_cpu()
  print "tick"
  fflush()
  if (ms / 1000 < warmup + interval / 2 && ms > warmMs) { warmBytes = bytes; warmMs = ms }
}
END {
  for (line = 1; line <= lines; line++) print document[line] >report
  if (warmMs == ms) { warmBytes = 0; warmMs = 0 }
  printf "%.0f\n", (bytes && ms ? int(1000 * ios * (1 - warmBytes / bytes) / (ms - warmMs)) : 0) >"measured"
  exit (ended ? status : 137)
}
