# Prints the kernel's counters of $device each second for $seconds, or of all devices if it is empty.
# No device is opened.

[ -d /sys/class/block ] || fail unsupported "It has no /sys/class/block, so its devices cannot be observed."

if [ -z "$device" ]; then
  set -- /sys/class/block/*
else
  # A name may be that of a link, as in /dev/mapper, and a container may have no node at all.
  found=/sys/class/block/$(printf %s "${device#/dev/}" | tr / !)
  for node in "/dev/mapper/$device" "/dev/$device" "$device"; do
    [ -b "$node" ] && found=$(sysfs_of "$node")
  done
  [ -r "$found/stat" ] || exit 0
  find_disk "$(readlink -f "$found")"
  [ "$(first_line "${disk:?}/queue/iostats")" != 0 ] || emit uncounted "${disk##*/}"
  set -- "$found"
fi

end=
while :; do
  read -r now _ </proc/uptime
  emit clock "$now"
  for folder; do
    { read -r size <"$folder/size" && read -r counters <"$folder/stat"; } 2>/dev/null || continue
    [ "$size" = 0 ] || emit counters "${folder##*/} $counters"
  done
  hundredths=${now%.*}${now#*.}
  # Each sleep is a little late, so the end is met to the nearest second.
  : "${end:=$((hundredths + seconds * 100 - 50))}"
  [ "$hundredths" -lt "$end" ] || break
  sleep 1
done
