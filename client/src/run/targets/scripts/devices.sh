# What sysfs and /proc say of a block device. Nothing here opens one. A device goes by its folder in
# sysfs.

first_line() {
  for file; do
    line=
    [ -r "$file" ] && read -r line <"$file" 2>/dev/null
    [ -n "$line" ] && printf '%s\n' "$line" && return
  done
}

# Takes a device's node.
sysfs_of() {
  set -- $(facts '%t %T' "$1")
  [ $# -eq 2 ] && readlink -f "/sys/dev/block/$((0x$1)):$((0x$2))"
}

# Leaves in $disk the device itself, or the disk that it is a partition of.
find_disk() {
  disk=$1
  [ ! -e "$1/partition" ] || disk=${1%/*}
}

serial_of() {
  first_line "$1/wwid" "$1/device/wwid" "$1/device/serial" "$1/serial" "$1/dm/uuid" "$1/md/uuid"
}

# What a device is known by after a restart and under another name: its serial number, or the image
# of a loop device. It fails for a device that has neither.
lasting_name_of() {
  find_disk "$1"
  image=$(first_line "$disk/loop/backing_file")
  lasting=$(serial_of "$disk")
  [ -n "$lasting" ] || [ -z "$image" ] ||
    lasting="$image $(facts '%i %w' "$image") $(first_line "$disk/loop/offset")"
  [ -n "$lasting" ] && echo "$lasting $(first_line "$1/partition")"
}

# Changes when another medium takes a device's place. Linux has had diskseq since 5.15.
generation_of() {
  find_disk "$1"
  echo "$(first_line "$1/dev") $(first_line "$disk/diskseq") $(first_line "$1/size") $(lasting_name_of "$1")"
}

say_device() {
  find_disk "$1"
  say device "/dev/${1##*/}"
  say disk "${disk##*/}"
  say sectors "$(first_line "$1/size")"
  say partition "$(first_line "$1/partition")"
  say model "$(first_line "$disk/device/model" "$disk/dm/name" "$disk/loop/backing_file")"
  say firmware "$(first_line "$disk/device/firmware_rev" "$disk/device/rev")"
  say serial "$(serial_of "$disk")"
}
