# The steps of a run with fio. They work in the run's folder, where the guard keeps a link to each
# lun.
: "${fio:?}"

# mawk holds back what it reads from a pipe unless it is told not to.
case $(awk -W version 2>&1 </dev/null) in *mawk*) unbuffered=interactive ;; *) unbuffered= ;; esac

guard() {
  sh guard.sh "$@" || exit
}

# Adds the few bytes at either end of a fill that make no whole block.
append() {
  head -c "$2" /dev/urandom >>"$1" || { echo "fault no-room $1" && exit 1; }
}

# Takes the names of a job file and its report, the interval and the warm-up in seconds, and options
# for fio. An interval of 0 asks for the final report only. Leaves the I/Os per second after the
# warm-up in $measured.
measure() {
  file=$1.fio report=out/$2.json interval=$3 warmup=$4
  shift 4
  cp "$file" out/
  if [ "$interval" -gt 0 ]; then
    run_fio --status-interval="$interval" "$@" | condense ${unbuffered:+-W interactive} -v isLive=1
  else
    count_seconds &
    run_fio "$@" >printed
    kill $!
    condense <printed
  fi
  status=$?
  head -n 20 complaints | while IFS= read -r line; do printf 'said %s\n' "$line"; done
  if [ $status -ne 0 ]; then
    echo "failed $status"
    exit $status
  fi
  # shellcheck disable=SC2034 # The lines of a later point read it.
  read -r measured <./measured
}

run_fio() {
  "$fio" --output-format=json+ --eta=never "$@" "$file" 2>complaints
  echo "exit $?"
}

condense() {
  LC_ALL=C awk "$@" -v report="$report" -v interval="$interval" -v warmup="$warmup" -v hasClock="${has_clock-}" -f condense.awk
}

count_seconds() {
  seconds=0
  while echo "going $seconds" && sleep 1; do seconds=$((seconds + 1)); done
}

# Takes a rate and a percentage of it. Rounds up as Vdbench does, and leaves the result in $rate.
percent_of() {
  rate=$(($1 * $2 / 100))
  [ $rate -gt 0 ] || rate=1
  if [ $rate -gt 1000 ]; then rate=$(((rate + 99) / 100 * 100)); else rate=$(((rate + 9) / 10 * 10)); fi
  echo "rate $rate"
}

# Takes a stream's common section, its rw= with %s for the direction, its number of jobs, and its
# reads and writes in millionths of $rate. Prints its jobs, as paceAtRate in pacing.ts does.
print_rate_jobs() {
  all_reads=$(((rate * $4 + 500000) / 1000000)) all_writes=$(((rate * $5 + 500000) / 1000000))
  [ $all_reads -gt 0 ] || all_reads=$(($4 > 0))
  [ $all_writes -gt 0 ] || all_writes=$(($5 > 0))
  group=new_group job=0
  while [ $job -lt "$3" ]; do
    reads=$(((all_reads + $3 - 1 - job) / $3)) writes=$(((all_writes + job) / $3)) job=$((job + 1))
    case $reads,$writes in
      0,0) continue ;;
      *,0) direction='read' ;;
      0,*) direction='write' ;;
      *) direction=rw ;;
    esac
    printf "\n%s\nrw=$2\nrate_iops=%s\n%s\n" "$1" "$direction" "$reads,$writes" "$group"
    group=
  done
}

# Takes the arguments of probe_queues. Leaves its words in $queues, until the arguments change.
find_queues() {
  [ "$*" = "${probed-}" ] || queues=$(probe_queues "$@")
  probed=$*
}

# Takes the interfaces that may serve a point's queues, the best first, and the names of its job files.
# Writes each NAME.fio from NAME.queued.fio if the luns serve a queue in parallel, and otherwise from
# NAME.threads.fio. Leaves the interface that they use in $used.
# shellcheck disable=SC2034 # The line that starts the point reads it.
choose_interface() {
  interface='' variant=threads used=threads
  for candidate in $1; do
    case " $queues " in *" $candidate "*) interface=${interface:-$candidate} ;; esac
  done
  case $interface:$queues in ?*:*parallel*) variant=queued ;; esac
  # Where none works, a stream that needs a queue fails with fio's own reason.
  interface=${interface:-libaio}
  shift
  for job; do
    sed "s/^ioengine=libaio$/ioengine=$interface/" "$job.$variant.fio" >"$job.fio"
    if grep -q "^ioengine=$interface" "$job.fio"; then used=$interface; fi
  done
}
