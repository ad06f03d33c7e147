# Prints what the kernel knows of the block devices under a run's paths: first their settings, then
# their counters until it gets SIGTERM. The supervisor appends that to the file "counters", which
# trace.ts reads. No path is opened. It comes after devices.sh, and a function each_path that calls a
# command with each path.
#
#   sample SUPERVISOR   takes the supervisor's process id
#   health WHEN         prints the temperature and wear of the drives that "sample" has found
: "${id:?}" "${folder:?}" "${period_ms:?}" "${is_part?}" "${disk?}"

export LC_ALL=C
PATH=$PATH:/usr/sbin:/sbin
cd "$folder" || exit
found='' stat_files='' count=0

# Takes a path that exists. Prints the type, source and options of its mount.
mount_of() {
  file=$1 awk '
    function decoded(text) { gsub(/\\040/, " ", text); gsub(/\\011/, "\t", text); return text }
    { point = decoded($5); sub(/\/$/, "", point) }
    index(ENVIRON["file"] "/", point "/") == 1 && length(point) >= longest {
      for (i = 7; i < NF && $i != "-"; i++);
      longest = length(point); mount = $(i + 1) " " $(i + 2) " " $6 "," $(i + 3)
    }
    END { print mount }' longest=0 /proc/self/mountinfo
}

# Takes a path. Prints its mount, and each device that its I/O goes to first.
describe_path() {
  near=$1
  emit path "$1"
  until [ -e "$near" ]; do
    near=${near%/*}
    near=${near:-/}
  done
  [ ! -b "$near" ] || { add_device top "$(sysfs_of "$near")"; return; }
  [ ! -c "$near" ] || return 0
  read -r type source options <<MOUNT
$(mount_of "$near")
MOUNT
  emit mount "$type $options"
  if [ "$type" = overlay ]; then
    # New files go to the upper folder, which a container cannot see.
    near=${options##*upperdir=}
    near=${near%%,*}
    [ -d "$near" ] || return 0
  fi
  number=$(stat_format %d "$near")
  number=$((number >> 8 & 4095)):$((number & 255 | number >> 12 & 1048320))
  if [ -e "/sys/dev/block/$number" ]; then
    add_device top "$(readlink -f "/sys/dev/block/$number")"
  elif [ "$type" = btrfs ]; then
    # Btrfs gives its files a number that no device has, and may span several devices.
    source=$(readlink -f "$source")
    for own in /sys/fs/btrfs/*/devices/"${source##*/}"; do
      for entry in "${own%/*}"/*; do add_device top "$(readlink -f "$entry")"; done
    done
  fi
}

# Takes the key under which to name a device, and its folder in sysfs. A partition stands for its disk.
add_device() {
  find_disk "$2"
  [ -r "$disk/stat" ] || return 0
  set -- "$1" "$disk" "${disk##*/}"
  emit "$1" "$3"
  case "$found " in *" $3 "*) return ;; esac
  found="$found $3" stat_files="$stat_files $2/stat" count=$((count + 1))
  emit device "$3"
  for name in dev queue/scheduler queue/nr_requests queue/max_sectors_kb queue/max_hw_sectors_kb \
    queue/max_segments queue/read_ahead_kb queue/write_cache queue/rotational queue/iostats; do
    read -r value <"$2/$name" && emit setting "$3 ${name#*/} $value"
  done
  [ ! -e "$2/device" ] || emit drive "$3"
  for member in "$2"/slaves/*; do
    [ ! -e "$member" ] || add_device "under $3" "$(readlink -f "$member")"
  done
}

# Prints each limit as cgroup v2 spells it. There, those of the groups above apply too.
emit_limits() {
  while IFS=: read -r _ controllers group; do
    case ,$controllers, in
      ,,)
        for root in /sys/fs/cgroup /sys/fs/cgroup/unified; do
          above=${group%/}/
          while [ -n "$above" ]; do
            above=${above%/*}
            while read -r line; do emit limit "$line"; done <"$root$above/io.max"
          done
        done
        ;;
      *,blkio,*)
        # A container has its own group at the root.
        root=/sys/fs/cgroup/blkio
        [ ! -d "$root$group" ] || root=$root$group
        for kind in rbps:read_bps wbps:write_bps riops:read_iops wiops:write_iops; do
          while read -r number value; do
            emit limit "$number ${kind%:*}=$value"
          done <"$root/blkio.throttle.${kind#*:}_device"
        done
        ;;
    esac
  done </proc/self/cgroup
}

# Takes a drive's name. A drive that sleeps is left asleep.
ask_drive() {
  [ "$(first_line "/sys/block/$1/device/power/runtime_status")" != suspended ] || return 0
  for sensor in "/sys/block/$1/device"/hwmon*/temp1_input "/sys/block/$1/device"/hwmon/*/temp1_input; do
    read -r value <"$sensor" && echo "hwmon $value" && break
  done
  [ -z "${BENCHLENS_NO_SMART:-}" ] && [ -b "/dev/$1" ] && [ -r "/dev/$1" ] && has timeout || return 0
  case $1 in
    nvme*) timeout 2 nvme smart-log -o json "/dev/$1" || timeout 2 smartctl -A "/dev/$1" ;;
    sd*) timeout 2 smartctl -n standby -A -l devstat -l ssd "/dev/$1" ;;
  esac
}

# A drive that does not answer cannot be interrupted, so each is asked in the background.
health() {
  asking=''
  # shellcheck disable=SC2013 # A device's name is one word.
  for drive in $(awk '$1 == "drive" { print $2 }' counters); do
    case $drive in nvme* | sd*) ;; *) continue ;; esac
    ask_drive "$drive" | grep -iE 'hwmon|temperature|percent' | while read -r line; do
      emit health "$1 $drive $line"
    done &
    asking="$asking $!"
  done
  tries=40
  for pid in $asking; do
    while kill -0 "$pid" && [ $((tries -= 1)) -gt 0 ]; do sleep 0.05; done
  done
}

# Prints a line for each sample that is due. It has the log's size, where that may have grown.
tick() {
  # Many devices and a long run are sampled less often, which bounds the cost and the file.
  period_ms=$((period_ms * (1 + count / 16))) ticks=0
  trap 'kill $!; exit' TERM
  while [ -e counters ] && kill -0 "$1"; do
    # shellcheck disable=SC3013 # Every shell has -nt.
    if [ sampled -nt log ]; then echo; else true >sampled && stat -c %s log; fi || exit
    [ $((ticks += 1)) -lt 100000 ] || period_ms=$((period_ms * 2)) ticks=0
    fraction=$((1000 + period_ms % 1000))
    pause $((period_ms / 1000)).${fraction#1}
  done
}

# Starting sleep would be half of the sampler's cost, so Bash waits on a silent pipe instead.
pause() {
  if [ -n "${BASH_VERSION:-}" ]; then
    # shellcheck disable=SC3045 # The status is above 128 where the time has passed.
    read -r -t "$1" _ <>silent
    [ $? -le 128 ] || return 0
  fi
  sleep "$1" >/dev/null &
  wait $!
}

sample() {
  emit boot "$(first_line /proc/sys/kernel/random/boot_id)"
  each_path describe_path
  [ -z "$found" ] || emit_limits
  # With the run's id, the guard does not take these programs for other users of the drive.
  (export BENCHLENS_RUN="$id" && health before) &
  # mawk holds back what it reads from a pipe unless it is told not to.
  case $(awk -W version 2>&1 </dev/null) in *mawk*) unbuffered=yes ;; *) unbuffered= ;; esac
  mkfifo ticks silent || exit
  # mawk exits if a process ends while its file is being read.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    files=$stat_files awk ${unbuffered:+-W interactive} -v supervisor="$1" \
      -v run="${is_part:+$id}" -f sampler.awk && break
  done <ticks &
  tick "$1" >ticks
}

"$@"
