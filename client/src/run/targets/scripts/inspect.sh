# Says what each path really is. The caller follows this with lines of "identify PATH", or of
# "inspect PATH read|fill|write". It follows uses.sh.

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
say_signatures_on() {
  [ -r "$2" ] && [ -b "$2" ] || { say unread "${1##*/}" && return; }
  fields=$(blkid -p -o export "$2" 2>/dev/null)
  case $? in
    0) say signature "${1##*/} $(printf '%s\n' "$fields" | grep -E '^(TYPE|PTTYPE|LABEL|UUID|PTUUID)=' | tr '\n' ' ')" ;;
    2) head -c 512 "$2" >/dev/null 2>&1 || say unread "${1##*/}" ;;
    8) say ambiguous "${1##*/} $(wipefs -p "$2" 2>/dev/null | awk -F, '/^0x/ && !seen[$NF]++ { printf "%s ", $NF }')" ;;
    *) say unread "${1##*/}" ;;
  esac
}

say_signatures() {
  say content "$(head -c 1048576 "$real" | sha256sum)"
  blkid -V 2>/dev/null | grep -q util-linux || return 0
  say signatures ''
  say_signatures_on "$sys" "$real"
  for part in "$sys"/*/partition; do
    part=${part%/partition}
    [ -e "$part" ] && say_signatures_on "$part" "/dev/${part##*/}"
  done
}

# Takes a node, and the key to say the kernel's answer with.
say_claim() {
  answer=$(open_exclusively "$1" </dev/null 2>/dev/null)
  if [ -n "$answer" ]; then say canHold ''; else answer=$(try_claim "$1"); fi
  say "$2" "$answer"
}

inspect_block() {
  [ -e "$sys/size" ] || { say kind unknown && return; }
  say kind block
  say generation "$(generation_of "$sys")"
  say_device "$sys"
  [ "$1" = write ] || return 0
  [ -n "$descriptors" ] || survey_uses 60 /proc/[0-9]*/mountinfo
  say_unseen
  uses=$(say_all_uses "$sys")
  printf '%s\n' "$uses"
  # A device that is known to be in use is not opened at all.
  [ -r "$real" ] && ! printf '%s\n' "$uses" | grep -q '^use' || return 0
  say_claim "$real" claim
  for second in $(second_paths_to "$sys"); do
    # A path that this device's own multipath map holds is claimed by that map.
    [ -e "$second/holders/${disk##*/}" ] && continue
    say secondPath "/dev/${second##*/}"
    say_claim "/dev/${second##*/}" secondClaim
  done
  [ ! -d /sys/module/zfs ] || say zfs ''
  say_signatures
}

# What Vdbench would follow or clear in an anchor, though it is no part of a tree.
inspect_anchor() {
  say stray "$(stray_folder_in "$real")"
  if [ "$1" = read ]; then set -- vdb_control.file; else set -- 'vdb*.dir' 'vdb*.file'; fi
  say link "$(cd "$real" 2>/dev/null && find $* no_dismount.txt -type l 2>/dev/null | head -n 1)"
}

# Says what tells the storage at a path from any other, whatever it is called by then.
say_storage() {
  if [ -b "$near" ]; then
    sys=$(sysfs_of "$near")
    lasting=$(lasting_name_of "$sys") ||
      say attachment "$(first_line /proc/sys/kernel/random/boot_id) $(generation_of "$sys")"
    say storage "${lasting:-${sys##*/}} $(first_line "$sys/size")"
    return
  fi
  number=$(facts %d "$near")
  number=$((number >> 8 & 4095)):$((number & 255 | number >> 12 & 1048320))
  # A network file system has no device, and is known by what was mounted.
  say storage "$(lasting_name_of "$(readlink -f "/sys/dev/block/$number")" ||
    awk -v number="$number" '$3 == number { for (i = 7; i < NF && $i != "-"; i++); source = $(i + 1) " " $(i + 2) }
      END { if (source == "" || source ~ / \/dev\//) exit 1; print source }' /proc/self/mountinfo ||
    LC_ALL=C stat -f -c '%T %i' "$near" 2>/dev/null)"
}

# Opens nothing and counts no files. It fails for a path that cannot be identified.
identify() {
  say path ''
  case $1 in /*) resolve "$1" ;; *) resolve "$base/$1" ;; esac
  case $real/ in */../* | *"
"*) return 1 ;; esac
  say real "$real"
  near=$real
  until [ -e "$near" ] || [ -L "$near" ]; do
    near=${near%/*}
    near=${near:-/}
  done
  say_storage
}

inspect() {
  identify "$1" || return 0
  [ -d "${real%/*}/" ] && say parent yes
  [ -r "$near" ] && say readable yes
  [ -w "$near" ] && say writable yes
  say fileSystem "$(facts %d "$near") $(LC_ALL=C stat -f -c '%a %S %b %T' "$near" 2>/dev/null)"

  if [ -L "$near" ]; then
    say kind unknown
  elif [ "$near" != "$real" ]; then
    say kind missing
  elif [ -b "$real" ]; then
    inspect_block "$2"
  elif [ -c "$real" ]; then
    say kind character
  elif [ -d "$real" ]; then
    say kind directory
    say stamp "$(stamp "$real")"
    inspect_anchor "$2"
  elif [ -f "$real" ]; then
    say kind file
    say stamp "$(stamp "$real")"
    say_kernel_uses "$real" it
    [ "$2" = read ] || say_file_openers "$real" it
  else
    say kind other
  fi
}

say machine "$(first_line /etc/machine-id) $(uname -n)"
say now "$(date +%s)"
descriptors= open_links=
