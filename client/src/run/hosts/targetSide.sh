# The target's end of its link to each host, whose end is hostSide.sh. It sends a heartbeat each
# second. $links is a folder for the pipes and replies, and $linked has the hosts' numbers.
: "${links:?}" "${linked?}"

# Several scripts of a run may send commands, so each numbers them from its own process id.
asked=$(($$ * 1000000)) awaited=

# Takes a host and the command that starts its end.
open_link() {
  mkfifo "$links/to-$1" || exit
  {
    eval "$2" <"$links/to-$1" 2>"$links/said-$1" | listen "$1"
    : >"$links/lost-$1"
  } &
  # The pipe is open at both ends before anything is written, or that would be lost.
  { beat 2>/dev/null & } >"$links/to-$1"
}

beat() {
  while read -r now _ </proc/uptime && echo "beat $now"; do sleep 1; done
}

listen() {
  while read -r word rest; do
    case $word in
      did) : >"$links/did-$rest" ;;
      cpu) echo "cpu $1 $rest" >>"$links/cpu" ;;
      queues) echo "$rest" >>"$links/queues" ;;
      shares) : >"$links/shares-$1-$rest" ;;
      fault) echo "$rest" >"$links/fault-$1" ;;
    esac
  done
}

# Sends a host one line. It is a single write, so no heartbeat can land in the middle of it.
tell() {
  printf '%s\n' "$2" 1<>"$links/to-$1"
}

# Takes a host and a command for it, which it runs in the background.
ask() {
  asked=$((asked + 1))
  awaited="$awaited $asked"
  tell "$1" "do $asked $2"
}

# Waits for every command that ask has sent, and exits if a host fails.
await() {
  for number in $awaited; do
    until [ -e "$links/did-$number" ]; do
      require_hosts
      sleep 0.05
    done
    rm "$links/did-$number"
  done
  awaited=
}

# Takes a step of the guard, and has the target and every host do it.
guard() {
  sh "${links%/*}/guard.sh" "$@" || exit
  for one in $linked; do ask "$one" "guard $*"; done
  await
}

# Fails if a host has failed, and then sets $trouble to the reason.
all_is_well() {
  for one in $linked; do
    if [ -s "$links/fault-$one" ]; then
      trouble="host-fault $one $(cat "$links/fault-$one")"
    elif [ -e "$links/lost-$one" ]; then
      trouble="host-lost $one $(tail -n 1 "$links/said-$one" | tr -d '\r')"
    else
      continue
    fi
    return 1
  done
}

require_hosts() {
  [ -z "$cancelled" ] || exit 143
  all_is_well && return
  printf 'benchlens: %s\n' "$trouble"
  exit 1
}

cancelled=
trap 'cancelled=yes' TERM
