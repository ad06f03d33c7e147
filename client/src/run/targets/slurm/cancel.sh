# Ends the job of the run in $folder, and gives it the time to remove its data.
: "${folder:?}"

[ ! -e "$folder/finished" ] && [ ! -e "$folder/over" ] || exit 0
[ ! -d "$folder" ] || true >"$folder/cancel"
if mkdir "$folder/claim" 2>/dev/null; then
  true >"$folder/unstarted"
  conclude CANCELLED
fi

# A job that can no longer start does no harm in the queue.
give_up() {
  [ ! -e "$folder/unstarted" ] || exit 0
  rm -f "$folder/cancel"
  fail stuck "Slurm did not accept the request to cancel: $(printf '%s\n' "$answer" | tail -n 1)"
}

find_slurm
if find_job; then
  [ -n "${found?}" ] || exit 0
  state=${found#*|}
  case " ${final_states:?} " in *" ${state%%|*} "*) exit 0 ;; esac
fi
[ -n "${job?}" ] || give_up
answer=$(ask_slurm scancel "$job") || case $answer in *'already complet'*) ;; *) give_up ;; esac
tries=70
while [ $((tries -= 1)) -gt 0 ] && ls "$folder" >/dev/null 2>&1; do
  [ ! -e "$folder/finished" ] && [ ! -e "$folder/over" ] || break
  emit alive ''
  sleep 0.5
done
