# The batch job of a run. It starts the user's set-up, which starts measure.sh. However that ends, it
# removes the run's new data and its files, and at last writes the file "finished". It comes after
# common.sh and a function remove, which is remove.sh.
: "${id:?}" "${folder:?}"

cd "$folder" && mkdir claim || exit
[ -s job ] || echo "$SLURM_JOB_ID" >job
echo "${SLURMD_NODENAME:-$(uname -n)}" >node
stopped=''
trap 'stopped=${stopped:-signal}' HUP INT TERM
trap 'stopped=${stopped:-time}' USR1

shell='sh'
! has bash || shell=bash
# Debian's /etc/profile replaces the PATH that Slurm has passed on.
BENCHLENS_PATH=$PATH $shell -l setup.sh &
child=$!
[ -n "$stopped" ] || wait $child
while kill -0 $child 2>/dev/null; do
  true >stopped
  [ -e report ] || kill $child
  kill_run
  sleep 0.2
done

trap '' HUP INT TERM USR1
# The supervisor holds this lock until it has stamped the data.
[ ! -e alive ] || flock -s alive true
echo removing >stage
left=''

# Takes a path's name, its line in the file "stamps", and the first folder above it that existed.
remove_new_data() {
  IFS= read -r path <"guard/$1.found"
  expected=$(sed -n "$2s/^stamp.//p" stamps)
  [ -z "$expected" ] || remove >/dev/null
  if [ -e "guard/$1.held" ] || [ -e "guard/$1.identity" ]; then
    [ -z "$(stamp "$path")" ] || left="$left$(emit left "$path")
"
  fi
  while [ "$path" != "$3" ] && { [ ! -e "$path" ] || rmdir "$path" 2>/dev/null; }; do
    path=${path%/*}
    path=${path:-/}
  done
}

if [ -s guard/new ] && [ -e log ]; then
  [ -e stamps ] || sh guard.sh close >stamps
  while read -r name line near; do remove_new_data "$name" "$line" "$near"; done <guard/new
  # The client is told only of the data that stays.
  read -r _ line _ <guard/new
  head -n $((line - 1)) stamps >stamps.new && mv stamps.new stamps
fi
for link in scratch-*; do
  path=$(readlink "$link")
  case $path in */benchlens-"$id"-*) rm -rf -- "$path" || left="$left$(emit left "$path")
" ;; esac
done
path=$(readlink alive) && rm -rf -- "${path%/*}"

# The files that started the engine may hold secrets.
for name in * .[!.]*; do
  case $name in
    log | out | jobs | counters | stamps | fault | status | report | slurm.out) ;;
    claim | job | node | stage | cancel | over | setup-line) ;;
    *) rm -rf -- "./$name" ;;
  esac
done

status=$(cat status 2>/dev/null)
{
  emit status "$status"
  [ -z "$stopped" ] || emit stopped "$stopped"
  emit notice "$(grep '[*][*][*] JOB .* [*][*][*]' slurm.out | head -n 1)"
  [ ! -e report ] || emit report ''
  emit setupLine "$(cat setup-line 2>/dev/null)"
  tail -n 3 slurm.out | while IFS= read -r line; do emit said "$line"; done
  printf %s "$left"
  emit log "$(stat_format %s log || echo 0)"
} >finished.new && mv finished.new finished
exit "${status:-1}"
