# Finds who uses a file or a block device. It prints "use" for what forbids a write, "reader" for a
# process that only reads, and "unseen" for a check that failed. It comes after devices.sh.

descriptors='' open_links='' disk=''

# Takes a time limit in seconds and the mount tables to read. Sets $mounts and $descriptors.
scan_uses() {
  limit="timeout -s KILL $1"
  has timeout || limit=
  shift
  mounts=$(cat "$@" 2>/dev/null | parse_mounts | sort -u)
  # An open file on a dead NFS server can hang find. It prints /dev/null if it reaches the end.
  descriptors=$(LC_ALL=C $limit find -L /proc/[0-9]*/fd /dev/null -maxdepth 1 \
    -type b -exec stat -L -c 'open %t:%T %n' {} + -o -path /dev/null -print 2>&1)
}

scan_all_processes() {
  [ -n "$descriptors" ] || scan_uses 60 /proc/[0-9]*/mountinfo
}

emit_unseen() {
  printf '%s\n' "$descriptors" | grep -qx /dev/null || emit unseen descriptors
  printf '%s\n' "$descriptors" | parse_denied_processes
  # Linux gives its first PID namespace this fixed number. With hidepid, process 1 is not listed.
  [ "$(readlink /proc/self/ns/pid)" = 'pid:[4026531836]' ] && [ -d /proc/1 ] || emit unseen processes
  for exporter in nvmet:nvmet target_core_mod:target; do
    [ ! -d "/sys/module/${exporter%:*}" ] || [ -r "/sys/kernel/config/${exporter#*:}" ] ||
      emit unseen exports
  done
}

# Takes a run's id. A live run of this account is no use, since the new run waits for it. guard.sh
# overrides this function.
is_own_run() {
  # shellcheck disable=SC2034 # is_alive reads $folder.
  (open_runs_folder && folder=${runs:?}/$1 && is_alive && echo yes) | grep -qx yes
}

# Takes a descriptor's link in /proc, and what to call the thing that it has open.
emit_opener() {
  process=${1%/fd/*}
  flags=$(awk '$1 == "flags:" { print $2 }' "$process/fdinfo/${1##*/}" 2>/dev/null)
  [ -n "$flags" ] || return 0
  owner=$(tr '\0' '\n' 2>/dev/null <"$process/environ" | sed -En 's/^BENCHLENS_(RUN|GUARD)=(.+)/\2/p')
  [ -n "$owner" ] && is_own_run "$owner" && emit ownRun '' && return
  program=$(first_line "$process/comm")
  case $program:$flags in
    # These open every disk, only to see what it is.
    multipathd:* | systemd-udevd:*[04] | '(udev-worker)':*[04]) ;;
    *[04]) emit reader "$program (process ${process#/proc/})" ;;
    *) emit use "$2 is open for writing in $program (process ${process#/proc/})" ;;
  esac
}

# Sets $open_links to lines of a descriptor and its file, without the processes of the given paths in
# /proc. ls reads only the links, so no dead server can hang it.
list_open_links() {
  # shellcheck disable=SC2012 # BusyBox's find cannot print a link's target.
  open_links=$(LC_ALL=C QUOTING_STYLE=literal ls -ln /proc/[0-9]*/fd 2>/dev/null | parse_open_links "$1"; echo .)
}

# Takes a regular file and what to call it. ls spells odd characters in its own way, so only the plain
# end of the name picks the candidates.
emit_file_openers() {
  [ -n "$open_links" ] || list_open_links ''
  ending=${1##*[!A-Za-z0-9._-]}
  case $open_links in *"$ending
"*) ;; *) return 0 ;; esac
  printf '%s\n' "$open_links" | while IFS= read -r opened; do
    descriptor=${opened%% *}
    case $opened in *"$ending") [ "$descriptor" -ef "$1" ] && emit_opener "$descriptor" "$2" ;; esac
  done
}

# The kernel's own NVMe-oF and SCSI targets open what they export, and no process shows that.
emit_exports() {
  for namespace in /sys/kernel/config/nvmet/subsystems/*/namespaces/*; do
    [ -e "$namespace/enable" ] && [ "$(first_line "$namespace/enable")" = 1 ] &&
      [ "$(first_line "$namespace/device_path")" -ef "$1" ] && emit use "$2 is exported over NVMe-oF"
  done
  for backstore in /sys/kernel/config/target/core/*/*/info; do
    [ -e "$backstore" ] || continue
    exported=$(parse_lio_backstore <"$backstore")
    [ "$exported" -ef "$1" ] || [ "$(first_line "${backstore%/*}/udev_path")" -ef "$1" ] || continue
    backstore=${backstore%/*}
    emit use "$2 is exported by LIO as ${backstore##*/}"
  done
}

# Takes a file or a node, what to call it, and the one loop device that may have it as its image.
emit_kernel_uses() {
  [ ! -r /proc/swaps ] || while read -r swap _; do
    case $swap in *\\040*) swap=$(printf '%s\n' "$swap" | sed 's/\\040/ /g') ;; esac
    case $swap in /*) [ "$swap" -ef "$1" ] && emit use "$2 is in use as swap" ;; esac
  done </proc/swaps
  for backing in /sys/block/loop*/loop/backing_file; do
    [ -r "$backing" ] && IFS= read -r image <"$backing" && [ "$image" -ef "$1" ] || continue
    loop=${backing#/sys/block/}
    [ "${loop%%/*}" = "${3:-}" ] || emit use "$2 is attached to /dev/${loop%%/*}"
  done
  emit_exports "$1" "$2"
}

# Takes a device, whose number is in $number, and reads what parse_mounts prints.
find_mount_point() {
  awk -v number="$number" -v node="/dev/${1##*/}" '$1 == number || $2 == node { print $3; exit }'
}

# Takes a mounted device, and fails if no process has the mount any more. After umount, another mount
# namespace can still have it.
describe_mount() {
  tables=$(grep -lE "^[0-9]+ [0-9]+ $number | - [^ ]+ /dev/${1##*/} " /proc/[0-9]*/mountinfo 2>/dev/null)
  for table in /proc/self/mountinfo $tables; do
    point=$(parse_mounts 2>/dev/null <"$table" | find_mount_point "$1")
    [ -n "$point" ] || continue
    process=${table%/*}
    [ "$process" = /proc/self ] ||
      point="$point in the mount namespace of $(first_line "$process/comm") (process ${process#/proc/})"
    printf '%s\n' "$point"
    return 0
  done
  return 1
}

emit_mounts() {
  place=$(printf '%s\n' "$mounts" | find_mount_point "$1")
  if [ -n "$place" ]; then
    emit use "$2 is mounted on $(describe_mount "$1" || printf %s "$place")"
    return
  fi
  # A file system lists its devices here, also when it is mounted outside this container.
  for listed in /sys/fs/*/"${1##*/}" /sys/fs/btrfs/*/devices/"${1##*/}"; do
    [ -e "$listed" ] || continue
    listed=${listed#/sys/fs/}
    case ${listed%%/*} in
      cgroup | bpf | pstore) ;;
      *) emit use "$2 is part of a mounted ${listed%%/*} file system" ;;
    esac
  done
}

# Takes a device, what to call it, and the one holder that does not count. Needs scan_uses.
emit_own_uses() {
  read -r number <"$1/dev"
  emit_mounts "$1" "$2"
  for holder in "$1"/holders/*; do
    [ -e "$holder" ] && [ "${holder##*/}" != "${3:-}" ] && emit use "$2 is held by ${holder##*/}"
  done
  emit_kernel_uses "/dev/${1##*/}" "$2"
  number=$(printf '%x:%x' "${number%:*}" "${number#*:}")
  case $descriptors in *"open $number "*) ;; *) return 0 ;; esac
  printf '%s\n' "$descriptors" | while read -r word opened descriptor; do
    [ "$word $opened" = "open $number" ] && emit_opener "$descriptor" "$2"
  done
}

# The uses of a device, and of the disk, the partitions and the image that share its blocks.
emit_device_uses() {
  find_disk "$1"
  emit_own_uses "$1" it
  own_image=$(first_line "$disk/loop/backing_file")
  [ -z "$own_image" ] || emit_kernel_uses "$own_image" 'its image' "${disk##*/}"
  [ "$disk" = "$1" ] || emit_own_uses "$disk" "its disk ${disk##*/}"
  for part in "$1"/*/partition; do
    [ -e "$part" ] || continue
    part=${part%/*}
    emit_own_uses "$part" "its partition ${part##*/}"
  done
}

# A multipath map spells the WWID of its paths in a way of its own.
wwid_of() {
  serial=$(serial_of "$1")
  case $serial in naa.* | eui.*) serial=${serial#*.} ;; mpath-eui.*) serial=${serial#*.} ;; esac
  printf '%s\n' "${serial#mpath-[23]}"
}

# Lists the other devices that reach the same blocks: those of a disk with the same WWID and size.
second_paths_to() {
  find_disk "$1"
  wwid=$(wwid_of "$disk") sectors=$(first_line "$disk/size") wanted=$(first_line "$1/partition")
  [ -n "$wwid" ] || return 0
  for other in /sys/block/*; do
    [ -e "$other/dev" ] && [ ! "$other" -ef "$disk" ] && read -r size <"$other/size" &&
      [ "$size" = "$sectors" ] && [ "$(wwid_of "$other")" = "$wwid" ] || continue
    echo "$other"
    for part in "$other"/*/partition; do
      [ -e "$part" ] && { [ -z "$wanted" ] || [ "$(first_line "$part")" = "$wanted" ]; } && echo "${part%/*}"
    done
  done
}

# All that forbids a write to a device. Needs scan_uses.
emit_all_uses() {
  emit_device_uses "$1"
  [ -z "$own_image" ] || emit_file_openers "$own_image" 'its image'
  for second in $(second_paths_to "$1"); do
    emit_own_uses "$second" "its second path /dev/${second##*/}" "${disk##*/}"
  done
}

# Opens a device exclusively, prints 0 or the error's number, and keeps it until its input ends. The
# kernel refuses that while anything has claimed the device. A shell cannot open a file in this way,
# so without one of these programs it prints nothing. It replaces its shell. Needs $node.
open_exclusively() {
  has perl && perl -MFcntl -e 1 && exec perl -MFcntl -e 'print sysopen(F, $ARGV[0], O_RDONLY | O_EXCL) ? 0 : $! + 0;
close STDOUT; <STDIN>' "$1"
  for python in python3 /usr/libexec/platform-python; do
    has $python && exec $python -c 'import os, sys
try: answer = os.open(sys.argv[1], os.O_RDONLY | os.O_EXCL) and 0
except OSError as error: answer = error.errno
os.write(1, b"%d" % answer); os.close(1); sys.stdin.read()' "$1"
  done
  has "${node?}" && ELECTRON_RUN_AS_NODE=1 NODE_OPTIONS='' exec "$node" -e 'const fs = require("fs");
let answer = 0;
try { fs.openSync(process.argv[1], fs.constants.O_EXCL) } catch (error) { answer = -error.errno }
fs.writeSync(1, String(answer)); fs.closeSync(1); process.stdin.resume()' "$1"
}

# The same answer from BusyBox or util-linux, for root, and without keeping the device. The kernel
# claims a device to set its block size, and setting the size that it already has changes nothing.
try_claim() {
  block=$(blockdev --getbsz "$1" 2>/dev/null) || return 0
  case $(LC_ALL=C blockdev --setbsz "$block" "$1" 2>&1 && echo set) in
    set) echo 0 ;;
    *busy*) echo 16 ;;
  esac
}
