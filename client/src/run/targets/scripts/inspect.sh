# Says what each path really is. The caller follows this with "inspect PATH read|write" lines.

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

# The kernel refuses this open while anything has claimed the device, in any mount namespace.
open_exclusively() {
  if has perl; then
    perl -MFcntl -e 'sysopen(F, $ARGV[0], O_RDONLY | O_EXCL) or exit($! + 0)' "$1"
  elif has python3; then
    python3 -c 'import os, sys
try: os.open(sys.argv[1], os.O_RDONLY | os.O_EXCL)
except OSError as error: sys.exit(error.errno)' "$1"
  else
    return 127
  fi
}

say_signatures() {
  if ! blkid -V 2>/dev/null | grep -q util-linux; then
    say content "$(head -c 1048576 "$real" | cksum)"
    return
  fi
  say signatures ''
  for part in "$sys" "$sys"/*/partition; do
    [ -e "$part" ] || continue
    part=${part%/partition}
    node=/dev/${part##*/}
    [ "$part" = "$sys" ] && node=$real
    say signature "${part##*/} $(blkid -p -o export "$node" 2>/dev/null | grep -E '^(TYPE|PTTYPE|LABEL|UUID|PTUUID)=' | tr '\n' ' ')"
  done
}

inspect_block() {
  set -- "$1" $(facts '%t %T' "$real")
  sys=$(readlink -f "/sys/dev/block/$((0x$2)):$((0x$3))")
  [ -e "$sys/size" ] || { say kind unknown && return; }
  say kind block
  say generation "$(generation_of "$real")"
  if [ "$1" = write ]; then
    mounts=${mounts:-$(mounts_in /proc/[0-9]*/mountinfo)}
  fi
  description=$(say_device "$sys")
  printf '%s\n' "$description"
  # A device that is known to be in use is not opened at all.
  [ "$1" = write ] && [ -r "$real" ] && ! printf '%s\n' "$description" | grep -q '^use' || return 0
  open_exclusively "$real"
  say exclusive $?
  say_signatures
}

inspect() {
  say path ''
  case $1 in /*) resolve "$1" ;; *) resolve "$base/$1" ;; esac
  case $real/ in */../* | *"
"*) say kind unknown && return ;; esac
  say real "$real"
  near=$real
  until [ -e "$near" ] || [ -L "$near" ]; do
    near=${near%/*}
    near=${near:-/}
  done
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
  elif [ -f "$real" ]; then
    say kind file
    say stamp "$(stamp "$real")"
    say_file_uses "$real" it
  else
    say kind other
  fi
}

say machine "$(first_line /etc/machine-id) $(uname -n)"
say now "$(date +%s)"
mounts=
