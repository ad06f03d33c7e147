# Reads a block device's attributes without opening it. A "device" here is its folder in sysfs.

first_line() {
  for file; do
    line=
    [ -r "$file" ] && read -r line <"$file" 2>/dev/null
    [ -n "$line" ] && printf '%s\n' "$line" && return
  done
}

# Takes a device's node.
sysfs_of() {
  set -- "$(stat_format %t:%T "$1")"
  [ -n "$1" ] && readlink -f "/sys/dev/block/$((0x${1%:*})):$((0x${1#*:}))"
}

# Sets $disk to the device itself, or the disk that it is a partition of.
find_disk() {
  disk=$1
  [ ! -e "$1/partition" ] || disk=${1%/*}
}

serial_of() {
  first_line "$1/wwid" "$1/device/wwid" "$1/device/serial" "$1/serial" "$1/dm/uuid" "$1/md/uuid"
}

# What a device is known by after a restart and under another name: its serial number, or the image
# of a loop device. It fails for a device that has neither.
stable_name_of() {
  find_disk "$1"
  image=$(first_line "$disk/loop/backing_file")
  stable_name=$(serial_of "$disk")
  [ -n "$stable_name" ] || [ -z "$image" ] ||
    stable_name="$image $(stat_format '%i %w' "$image") $(first_line "$disk/loop/offset")"
  [ -n "$stable_name" ] && echo "$stable_name $(first_line "$1/partition")"
}

# Changes when another medium takes a device's place. Linux has had diskseq since 5.15.
generation_of() {
  find_disk "$1"
  echo "$(first_line "$1/dev") $(first_line "$disk/diskseq") $(first_line "$1/size") $(stable_name_of "$1")"
}

emit_device() {
  find_disk "$1"
  emit device "/dev/${1##*/}"
  emit disk "${disk##*/}"
  emit sectors "$(first_line "$1/size")"
  emit partition "$(first_line "$1/partition")"
  emit model "$(first_line "$disk/device/model" "$disk/dm/name" "$disk/loop/backing_file")"
  emit firmware "$(first_line "$disk/device/firmware_rev" "$disk/device/rev")"
  emit serial "$(serial_of "$disk")"
}
