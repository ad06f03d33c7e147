# The files of an I/O test. Each loses its name at once, so that it is not left behind however the run
# ends. A waiting process holds it open, and fio opens a link to that process's descriptor.

holders=''

# The holders end when descriptor 4 is closed, which it also is when this script is killed.
close_files() {
  exec 4>&-
  for holder in $holders; do wait "$holder"; done
  holders=''
}

# Takes a run's position, a path for the new files, and their number. Links them as job1, job2 and so on.
open_files() {
  close_files
  [ -p hold ] || mkfifo hold || exit
  exec 4<>hold
  exec 5<hold
  # A cancel must not come between creating a file and removing its name.
  trap '' TERM
  job=0
  while [ $((job += 1)) -le "$3" ]; do
    reason=$({ umask 077 && set -C && true >"$2"; } 2>&1) ||
      { echo "fault $1 ${reason##*: }" && exit 1; }
    exec 3<"$2"
    rm -f -- "$2"
    cat <&5 4>&- >/dev/null &
    holders="$holders $!"
    exec 3<&-
    ln -sfn "/proc/$!/fd/3" "job$job" || exit
  done
  trap - TERM
  exec 5<&-
}
