# Runs Molpro, $jobs at a time, and copies the first job's output to the log as it grows.
# Needs $folder, $scratch, $jobs, $passes, $depth and lay_out. Its arguments are Molpro's command.
: "${folder:?}" "${scratch:?}" "${jobs:?}" "${passes:?}" "${depth?}"

run_job() {
  name=pass-$pass-job-$1
  shift
  home=$folder/jobs/$name
  mkdir -p "$home/wavefunctions" "$home/integrals" "$home/$depth" && cd "$home/$depth" && lay_out ||
    exit 1
  ln -s "$PWD/input.out" "$folder/out/$name.out"
  "$@" -d "$scratch" -W "$home/wavefunctions" -I "$home/integrals" input.inp </dev/null
}

copy_news() {
  size=$(wc -c <"$output") || return
  tail -c "+$((copied + 1))" "$output" | head -c $((size - copied))
  copied=$size
}

# In a batch job it is a link to a private folder.
[ ! -L "$scratch" ] || scratch=$(readlink "$scratch")
mkdir "$folder/out"
pass=0
while [ $((pass += 1)) -le "$passes" ]; do
  printf '\nbenchlens-pass %s\n' $pass
  (
    pids='' job=0 worst=0
    while [ $((job += 1)) -le "$jobs" ]; do
      (run_job $job "$@") &
      pids="$pids $!"
    done
    for pid in $pids; do wait "$pid" || worst=$?; done
    exit $worst
  ) &
  running=$! output=$folder/out/pass-$pass-job-1.out copied=0
  while kill -0 $running 2>/dev/null; do
    copy_news 2>/dev/null
    sleep 0.25
  done
  copy_news 2>/dev/null
  wait $running || exit
done
