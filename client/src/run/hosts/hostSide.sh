# A host's end of its link to the target, whose end is targetSide.sh. It works in the folder of the
# run's part, and executes the commands that arrive on standard input.
: "${id:?}" "${folder:?}" "${machine?}"

fault() {
  echo "fault $1 $2"
  exit 1
}

enter() {
  cd "$folder" && is_alive || exit 1
  trap ': >over' EXIT
  here="$(first_line /etc/machine-id) $(uname -n)"
  case $machine in "$here" | "$here at "*) ;; *) fault replaced - ;; esac
}

guard() {
  sh "$folder/guard.sh" "$@" || fault stopped -
}

# Once every host holds a new file, the one that created it takes the marker out of it.
empty() {
  [ ! -e "shared-$1" ] || echo "shares $1"
  [ ! -e "made-$1" ] || true >"$1" || fault cannot-open "$1"
}

# Fills a file from one offset to another. It does not append, since another host may do the same.
grow() {
  [ -e "shared-$1" ] && return
  head -c $(($3 - $2)) /dev/urandom |
    dd of="$1" bs=1048576 seek="$2" oflag=seek_bytes conv=notrunc,fsync 2>/dev/null || fault no-room "$1"
}

# On a network file system, only an open makes a host see the size that another has given a file.
# That host may have needed less of it than the size given here.
refresh() {
  true <"$1"
  size=$(stat_format %s "$1")
  [ -e "shared-$1" ] && [ "$size" -lt "$2" ] || return 0
  rm "shared-$1"
  grow "$1" "$size" "$2"
}

# Under sudo, lets the account's sshd forward connections to the sockets of root's part.
share_sockets() {
  for socket in *.sock; do
    [ ! -S "$socket" ] || { chown "${BENCHLENS_ACCOUNT:-0}" "$socket" && ln "$socket" "account/$socket"; } ||
      fault engine-failed -
  done
}

emit_cpu() {
  read -r _ user nice system idle waiting irq soft stolen _ </proc/stat
  busy=$((user + nice + system + irq + soft))
  echo "cpu $1 $busy $((busy + idle + waiting + stolen))"
}

serve() {
  while read -r command first rest; do
    case $command in
      beat)
        is_alive || kill_run
        echo "$first" >beat
        : >log
        read -r now _ </proc/uptime && emit beat "$first $now" >>counters
        emit_cpu "$first"
        ;;
      line) printf '%s\n' "$rest" >>"$first" ;;
      do) (trap - EXIT && eval "$rest" && echo "did $first" || fault engine-failed -) & ;;
    esac
  done
}
