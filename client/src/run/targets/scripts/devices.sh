# What sysfs and /proc say of a block device. Nothing here opens one.

# Lines of "major:minor source mount-point", from the mount tables that are named.
mounts_in() {
  cat "$@" 2>/dev/null | awk '{ for (i = 7; i < NF && $i != "-"; i++); print $3, $(i + 2), $5 }' | sort -u
}

first_line() {
  for file; do
    line=
    [ -r "$file" ] && read -r line <"$file" 2>/dev/null
    [ -n "$line" ] && printf '%s\n' "$line" && return
  done
}

# Takes a device's node. Its diskseq changes when another medium takes its place.
generation_of() {
  set -- $(facts '%t %T' "$1")
  [ $# -eq 2 ] && set -- "$1:$2" "/sys/dev/block/$((0x$1)):$((0x$2))" &&
    echo "$1 $(first_line "$2/diskseq" "$2/../diskseq")"
}

# Says why a file or device is not free: it is swap, or the image of a loop device other than $3.
say_file_uses() {
  sed -e 1d -e 's/[[:space:]].*//' -e 's/\\040/ /g' /proc/swaps 2>/dev/null | while IFS= read -r swap; do
    [ "$swap" -ef "$1" ] && say use "$2 is in use as swap"
  done
  for backing in /sys/block/loop*/loop/backing_file; do
    [ -r "$backing" ] && IFS= read -r image <"$backing" && [ "$image" -ef "$1" ] || continue
    loop=${backing#/sys/block/}
    [ "${loop%%/*}" = "${3:-}" ] || say use "$2 is attached to /dev/${loop%%/*}"
  done
}

say_own_uses() {
  read -r number <"$1/dev"
  printf '%s\n' "$mounts" | while read -r mounted source place; do
    [ "$mounted" = "$number" ] || [ "$source" = "/dev/${1##*/}" ] || continue
    say use "$2 is mounted on $place"
    break
  done
  for holder in "$1"/holders/* /sys/fs/btrfs/*/devices/"${1##*/}"; do
    case $holder in
      */holders/*) [ -e "$holder" ] && say use "$2 is held by ${holder##*/}" ;;
      *) [ -e "$holder" ] && say use "$2 is part of a mounted Btrfs file system" ;;
    esac
  done
  say_file_uses "/dev/${1##*/}" "$2"
}

# Takes the device's folder in sysfs. Needs $mounts.
say_device() {
  disk=$1
  [ -e "$1/partition" ] && disk=${1%/*}
  say device "/dev/${1##*/}"
  say sectors "$(first_line "$1/size")"
  say partition "$(first_line "$1/partition")"
  say model "$(first_line "$disk/device/model" "$disk/dm/name" "$disk/loop/backing_file")"
  say firmware "$(first_line "$disk/device/firmware_rev" "$disk/device/rev")"
  say serial "$(first_line "$disk/wwid" "$disk/device/wwid" "$disk/device/serial" "$disk/serial" "$disk/dm/uuid" "$disk/md/uuid")"
  say_own_uses "$1" it
  own_image=$(first_line "$disk/loop/backing_file")
  [ -z "$own_image" ] || say_file_uses "$own_image" 'its image' "${disk##*/}"
  [ "$disk" = "$1" ] || say_own_uses "$disk" "its disk ${disk##*/}"
  for part in "$1"/*/partition; do
    [ -e "$part" ] || continue
    part=${part%/*}
    say_own_uses "$part" "its partition ${part##*/}"
  done
}
