# The whole engine of a run's part on a host. When it ends, so does every process of the part.
# Needs $folder and $patience, in seconds.

cd "$folder" || exit
# The target has a minute for its first beat.
last= left=240
while [ ! -e over ] && [ $left -gt 0 ]; do
  sleep 0.25
  beat=
  [ -e beat ] && read -r beat <beat
  left=$((left - 1))
  [ -z "$beat" ] || [ "$beat" = "$last" ] || last=$beat left=$((patience * 4))
done
