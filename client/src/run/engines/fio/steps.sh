# The steps of a run with fio. They work in the run's folder, where the guard keeps a link to each
# lun. Needs $fio.

# mawk holds back what it reads from a pipe unless it is told not to.
case $(awk -W version 2>&1 </dev/null) in *mawk*) unbuffered='-W interactive' ;; *) unbuffered= ;; esac

give_up() {
  echo "fault $1 $2"
  exit 1
}

guard() {
  sh guard.sh "$@" || exit
}

# Adds the few bytes at either end of a fill that make no whole block.
append() {
  head -c "$2" /dev/urandom >>"$1" || give_up no-room "$1"
}

# Takes the names of a job file and its report, the interval and the warm-up in seconds, and options
# for fio. Leaves the I/Os per second after the warm-up in $measured.
measure() {
  file=$1.fio report=out/$2.json interval=$3 warmup=$4
  shift 4
  cp "$file" out/
  {
    "$fio" --output-format=json+ --status-interval="$interval" --eta=never "$@" "$file" 2>complaints
    echo "exit $?"
  } | LC_ALL=C awk $unbuffered -v report="$report" -v interval="$interval" -v warmup="$warmup" -v isLive=1 -f condense.awk
  status=$?
  head -n 20 complaints | while IFS= read -r line; do printf 'said %s\n' "$line"; done
  if [ $status -ne 0 ]; then
    echo "failed $status"
    exit $status
  fi
  read -r measured <measured
}

# Takes a rate and a percentage of it. Rounds up as Vdbench does, and leaves the result in $rate.
percent_of() {
  rate=$(($1 * $2 / 100))
  [ $rate -gt 0 ] || rate=1
  if [ $rate -gt 1000 ]; then rate=$(((rate + 99) / 100 * 100)); else rate=$(((rate + 9) / 10 * 10)); fi
  echo "rate $rate"
}

# Takes a stream's common section, its rw= with %s for the direction, its number of jobs, and its
# reads and writes in millionths of $rate. Prints its jobs, as atRate in pacing.ts does.
deal() {
  all_reads=$(((rate * $4 + 500000) / 1000000)) all_writes=$(((rate * $5 + 500000) / 1000000))
  [ $all_reads -gt 0 ] || all_reads=$(($4 > 0))
  [ $all_writes -gt 0 ] || all_writes=$(($5 > 0))
  group=new_group job=0
  while [ $job -lt "$3" ]; do
    reads=$(((all_reads + $3 - 1 - job) / $3)) writes=$(((all_writes + job) / $3)) job=$((job + 1))
    case $reads,$writes in
      0,0) continue ;;
      *,0) direction=read ;;
      0,*) direction=write ;;
      *) direction=rw ;;
    esac
    printf "\n%s\nrw=$2\nrate_iops=%s\n%s\n" "$1" $direction "$reads,$writes" "$group"
    group=
  done
}

# fio prints a whole JSON document for each interval, which over hours would be gigabytes. This
# keeps the last as the report, and of each one prints, for every job and direction:
#   tally JOB DIRECTION BYTES MILLISECONDS COUNT MEAN MAX NANOSECONDS:COUNT...
# All are sums since the start, and only the latency bins that have changed are listed. The
# latencies are those that fio lists last, which include the submission. While fio is live, each
# report also gets the ticks of the machine's processors: cpu BUSY ALL
cat >condense.awk <<'AWK'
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
key == "jobname" { job++; direction = "" }
key == "error" && value != "0" { print "error " job " " value }
value == "{" && key ~ /^(read|write|trim|sync)$/ { direction = key; bins = "" }
key == "bins" && $0 !~ /}/ { inBins = 1 }
key == "bw_min" && direction ~ /^(read|write)$/ {
  # Before 3.18 fio does not count the latencies, only the I/Os that it has issued.
  count = field["N"] == "" ? field["total_ios"] : field["N"]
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
AWK
