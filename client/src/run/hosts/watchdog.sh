# The engine.sh of a run's part on a host. It exits when the target's heartbeat has stopped for
# $timeout seconds, and the supervisor then kills every process of the part.
: "${folder:?}" "${timeout:?}"

cd "$folder" || exit
# The target has a minute for its first heartbeat.
last='' left=240
while [ ! -e over ] && [ $left -gt 0 ]; do
  sleep 0.25
  now=
  [ -e beat ] && read -r now <beat
  left=$((left - 1))
  [ -z "$now" ] || [ "$now" = "$last" ] || last=$now left=$((timeout * 4))
done
