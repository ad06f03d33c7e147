# Prints what each path really is. It comes after uses.sh, and the caller appends lines of
# "identify PATH" or "inspect PATH read|fill|write". Relative paths start at $base.
: "${base:?}" "${disk?}"

PATH=$PATH:/usr/sbin:/sbin

# Follows the links in the part of a path that exists.
resolve() {
  existing=$1 rest=
  until real=$(readlink -f -- "${existing:-/}") && [ -n "$real" ]; do
    rest=/${existing##*/}$rest existing=${existing%/*}
  done
  real=${real%/}$rest
  real=${real:-/}
}

# Takes a device in sysfs and its node. blkid exits with 2 for no signature, and with 8 for several.
emit_signatures_on() {
  [ -r "$2" ] && [ -b "$2" ] || { emit unread "${1##*/}" && return; }
  fields=$(blkid -p -o export "$2" 2>/dev/null)
  case $? in
    0) emit signature "${1##*/} $(printf '%s\n' "$fields" | grep -E '^(TYPE|PTTYPE|LABEL|UUID|PTUUID)=' | tr '\n' ' ')" ;;
    2) head -c 512 "$2" >/dev/null 2>&1 || emit unread "${1##*/}" ;;
    8) emit ambiguous "${1##*/} $(wipefs -p "$2" 2>/dev/null | parse_signature_types)" ;;
    *) emit unread "${1##*/}" ;;
  esac
}

emit_signatures() {
  emit content "$(head -c 1048576 "$real" | sha256sum)"
  blkid -V 2>/dev/null | grep -q util-linux || return 0
  emit signatures ''
  emit_signatures_on "$sys" "$real"
  for part in "$sys"/*/partition; do
    part=${part%/partition}
    [ -e "$part" ] && emit_signatures_on "$part" "/dev/${part##*/}"
  done
}

# Takes a node, and the key under which to print the result of an exclusive open.
emit_claim() {
  answer=$(open_exclusively "$1" </dev/null 2>/dev/null)
  if [ -n "$answer" ]; then emit canHold ''; else answer=$(try_claim "$1"); fi
  emit "$2" "$answer"
}

inspect_block() {
  [ -e "$sys/size" ] || { emit kind unknown && return; }
  emit kind block
  emit generation "$(generation_of "$sys")"
  emit_device "$sys"
  [ "$1" = write ] || return 0
  scan_all_processes
  emit_unseen
  uses=$(emit_all_uses "$sys")
  printf '%s\n' "$uses"
  # A device that is known to be in use is not opened at all.
  [ -r "$real" ] && ! printf '%s\n' "$uses" | grep -q '^use' || return 0
  emit_claim "$real" claim
  for second in $(second_paths_to "$sys"); do
    # A path that this device's own multipath map holds is claimed by that map.
    [ -e "$second/holders/${disk##*/}" ] && continue
    emit secondPath "/dev/${second##*/}"
    emit_claim "/dev/${second##*/}" secondClaim
  done
  [ ! -d /sys/module/zfs ] || emit zfs ''
  emit_signatures
}

# What Vdbench would follow or clear in an anchor, though it is no part of a tree.
inspect_anchor() {
  emit stray "$(stray_folder_in "$real")"
  emit link "$(
    cd "$real" 2>/dev/null || exit
    if [ "$1" = read ]; then set -- vdb_control.file; else set -- vdb*.dir vdb*.file; fi
    find "$@" no_dismount.txt -type l 2>/dev/null | head -n 1
  )"
}

# Prints an identity for the storage behind a path, which stays the same when its device is renamed.
emit_storage() {
  if [ -b "$near" ]; then
    sys=$(sysfs_of "$near")
    stable_name=$(stable_name_of "$sys") ||
      emit attachment "$(first_line /proc/sys/kernel/random/boot_id) $(generation_of "$sys")"
    emit storage "${stable_name:-${sys##*/}} $(first_line "$sys/size")"
    return
  fi
  # A run may have thousands of files on one file system.
  if [ "$near_device" != "${stored_device-none}" ]; then
    stored_device=$near_device number=$near_device
    number=$((number >> 8 & 4095)):$((number & 255 | number >> 12 & 1048320))
    # A network file system has no device, and is known by what was mounted.
    storage=$(stable_name_of "$(readlink -f "/sys/dev/block/$number")" ||
      parse_mount_source "$number" </proc/self/mountinfo ||
      LC_ALL=C stat -f -c '%T %i' "$near" 2>/dev/null)
  fi
  emit storage "$storage"
}

# Opens nothing and counts no files. It fails for a path that cannot be identified.
identify() {
  emit path ''
  case $1 in /*) resolve "$1" ;; *) resolve "$base/$1" ;; esac
  case $real/ in */../* | *"
"*) return 1 ;; esac
  emit real "$real"
  near=$real
  until [ -e "$near" ] || [ -L "$near" ]; do
    near=${near%/*}
    near=${near:-/}
  done
  [ "$near" = "${last_near-}" ] || near_device=$(stat_format %d "$near")
  last_near=$near
  emit_storage
}

inspect() {
  identify "$1" || return 0
  [ -d "${real%/*}/" ] && emit parent yes
  [ -r "$near" ] && emit readable yes
  [ -w "$near" ] && emit writable yes
  # A folder can have a quota of its own.
  [ "$near_device ${real%/*}" = "${measured_in-}" ] && [ ! -d "$real" ] ||
    space=$(LC_ALL=C stat -f -c '%a %S %b %T' "$near" 2>/dev/null)
  measured_in="$near_device ${real%/*}"
  [ ! -d "$real" ] || measured_in=
  emit fileSystem "$near_device $space"

  if [ -L "$near" ]; then
    emit kind unknown
  elif [ "$near" != "$real" ]; then
    emit kind missing
  elif [ -b "$real" ]; then
    inspect_block "$2"
  elif [ -c "$real" ]; then
    emit kind character
  elif [ -d "$real" ]; then
    emit kind directory
    emit stamp "$(stamp "$real")"
    inspect_anchor "$2"
  elif [ -f "$real" ]; then
    emit kind file
    emit stamp "$(stamp "$real")"
    emit_kernel_uses "$real" it
    [ "$2" = read ] || emit_file_openers "$real" it
  else
    emit kind other
  fi
}

emit machine "$(first_line /etc/machine-id) $(uname -n)"
