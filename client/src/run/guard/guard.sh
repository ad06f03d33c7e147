# Keeps a run to the very files, folders and devices that were checked and consented to.
#
# A waiting process holds each one open for the whole run, and a written device exclusively. The link
# with its name in the run's folder leads to that process's descriptor, so an engine that opens the
# link cannot reach whatever has taken the path since.
#
#   begin NAME...  before a point: checks every path, and lets the named ones, or "all", be written.
#                  On many hosts a name begins with its host's part of $id, as in host1.lun2
#   end            after a point: notes what each path holds, to see a change by anything else
#   release        before the profile's own commands, which may remount or erase the storage
#   close          when the run is over: prints the stamps of the data that is still the run's own
#   late_stamps    the same for a run that was killed, with the time of each last change
#
# It comes after uses.sh and namedFiles.sh, and after a function describe that takes a name and sets $kind, $path,
# $expected and $traits.
: "${run:?}" "${id:?}" "${folder:?}" "${marker?}" "${reopens?}" "${names?}" "${stamped?}"
kind='' path='' expected='' traits='' is_closing=''

PATH=$PATH:/usr/sbin:/sbin
# A cancel must not end it between creating a file and noting that it did.
trap '' TERM

is_own_run() {
  case $1 in *"$run") ;; *) return 1 ;; esac
}

has_trait() {
  case " $traits " in *" $1 "*) ;; *) return 1 ;; esac
}

# Takes a step, and does it for each path. A step that fails leaves its reason in $reason.
each_path() {
  for name in $names; do
    describe "$name"
    state=$folder/guard/$name link=$folder/$name reason=replaced
    [ -e "$state.lost" ] || "$1" || emit fault "$name $reason" >"$state.lost"
  done
}

identity_of() {
  if [ "$kind" = block ]; then generation_of "$(sysfs_of "$1")"; else stat_format '%i %w' "$1"; fi
}

has_kind() {
  case $kind in file) [ -f "$1" ] ;; block) [ -b "$1" ] ;; anchor) [ -d "$1" ] ;; esac
}

# Prints a value that any write changes. A network file system needs the open to learn of other hosts' writes.
contents() {
  case $kind in
    file) has_trait local && stat_format '%s %y' "$link" || { true <"$link" && stat_format '%s %Y' "$link"; } ;;
    block) awk '{ print $7, $14 }' "$(sysfs_of "$link")/stat" ;;
    anchor) ! has_trait local || (cd "$link" && stat_format '%n %i' vdb*.dir) ;;
    side) LC_ALL=C stat -c '%F %i' "$path" 2>/dev/null | sed 's/ empty//' ;;
  esac
}

# The search covers the whole tree, except between the points of a run on a tree that is "large".
# That would take long and fill the caches, so it gets as long as the pause took, plus 2 seconds. The
# pre-flight asks for consent to this before such a tree is written.
find_change_in_tree() {
  limit=''
  if [ -z "$is_closing" ] && has_trait large && has timeout; then
    limit="timeout $(($(date +%s) - $(stat_format %Y "$state.contents") + 2))"
  fi
  (cd "$link" && $limit find vdb*.dir "$(newer_test)" "$state.contents" 2>/dev/null) | head -n 1
}

# BusyBox's find can compare only times of modification.
newer_test() {
  if find "$state.contents" -cnewer "$state.contents" >/dev/null 2>&1; then echo -cnewer; else echo -newer; fi
}

# A file server may set the time of a write a moment after it.
is_unchanged() {
  [ -e "$state.contents" ] || return 0
  reason=modified noted=$(cat "$state.contents") now=$(contents)
  [ "$kind" != anchor ] || ! has_trait local || [ -z "$(find_change_in_tree)" ] || return 1
  [ "$now" != "$noted" ] || return 0
  # A full disk leaves the note empty, which stops the run. Its time still tells whose data it is.
  if [ -z "$noted" ] && [ -n "$is_closing" ]; then
    newer=$(find "$link" -prune "$(newer_test)" "$state.contents") && [ -z "$newer" ]
    return
  fi
  [ "$kind" = file ] && ! has_trait local && [ "${now% *}" = "${noted% *}" ] &&
    late=$((${now#* } - ${noted#* })) && [ "${late#-}" -le 3 ]
}

# Hosts that share a folder race to create a file, and the losers know it by the marker that it holds.
create() {
  reason=cannot-open
  [ "$kind" = anchor ] && { mkdir -p -- "$path" 2>/dev/null; return; }
  [ ! -e "$path" ] && [ ! -L "$path" ] && (set -C && printf %s "$marker" >"$path") 2>/dev/null &&
    : >"$folder/made-$name" && return
  [ -e "$path" ] || [ -L "$path" ] || return 1
  reason=replaced
  for _ in ${marker:+1 2 3 4 5 6 7 8 9 10}; do
    [ -f "$path" ] && [ "$(head -c 100 "$path")" = "$marker" ] && : >"$folder/shared-$name" && return
    sleep 0.5
  done
  return 1
}

# Takes an open descriptor's link, and compares it with the last hold, or else with the pre-flight.
is_as_checked() {
  if [ -e "$state.identity" ]; then
    [ "$(identity_of "$1")" = "$(cat "$state.identity")" ]
  elif [ "$kind" = block ]; then
    [ "$(identity_of "$1")" = "$expected" ]
  elif [ -z "$expected" ]; then
    if [ "$kind" = file ]; then [ "$(head -c 100 "$1")" = "$marker" ]; else [ -z "$(stamp "$1")" ]; fi
  elif [ "$kind" = file ] && has_trait written; then
    [ "$(stamp "$1")" = "$expected" ]
  else
    # The inode is the third field of a stamp.
    inode=${expected#* * }
    [ "$(stat_format %i "$1")" = "${inode%% *}" ]
  fi
}

# A holder lacks BENCHLENS_RUN, so a cancel does not kill it. It ends when the run's lock is freed.
as_holder() {
  export BENCHLENS_RUN='' BENCHLENS_GUARD="$id"
  exec 2>/dev/null 7>&- 8>&- 9>&-
}

hold() {
  [ ! -e "$state.held" ] || return 0
  case $kind in
    side) [ ! -L "$path" ] && [ "$(stamp "$path")" = "$expected" ] && : >"$state.held"; return ;;
    character) ln -sf "$path" "$link" && : >"$state.held"; return ;;
  esac
  [ -n "$expected" ] || [ -e "$state.identity" ] || create || return
  reason=replaced
  has_kind "$path" && command exec 3<"$path" && is_as_checked "/proc/$$/fd/3" || return
  (as_holder && exec flock -s "$folder/alive" true) </dev/null >/dev/null &
  exec 3<&-
  ln -sfn "/proc/$!/fd/3" "$link" && identity_of "$link" >"$state.identity" && : >"$state.held"
}

# udev opens a device for a moment after each write, so a refusal is tried again.
claim() {
  [ ! -e "$state.claimed" ] || return 0
  for _ in 1 2 3 4 5; do
    if has_trait holdable; then
      answer=$(as_holder; flock -s "$folder/alive" true </dev/null | open_exclusively "$link" &)
      [ "$answer" != 0 ] || : >"$state.claimed"
    else
      answer=$(try_claim "$link")
    fi
    [ "$answer" != 0 ] || return 0
    sleep 0.2
  done
  if [ "$answer" = 16 ]; then reason=claimed; else reason=cannot-open; fi
  return 1
}

list_links_of_others() {
  [ -n "${open_links?}" ] || list_open_links "$(grep -lsE "BENCHLENS_(RUN|GUARD)=$id" /proc/[0-9]*/environ)"
}

is_free() {
  if [ "$kind" = block ]; then
    scan_all_processes
    list_links_of_others
    uses=$(emit_all_uses "$(sysfs_of "$link")")
  elif [ "$kind" = file ] && [ -e "$folder/guard/begun" ]; then
    list_links_of_others
    uses=$(emit_kernel_uses "$link" it; emit_file_openers "$path" it)
  else
    return 0
  fi
  use=
  [ -z "$uses" ] || use=$(printf '%s\n' "$uses" | sed -n 's/^use.//p' | head -n 1)
  [ -z "$use" ] || { reason="in-use $use" && return 1; }
  ! has_trait claimed || claim
}

is_in_place() {
  case $kind in side | character) return 0 ;; esac
  reason=replaced
  [ ! -L "$path" ] && [ "$path" -ef "$link" ] &&
    { [ "$kind" != block ] || [ "$(identity_of "$link")" = "$(cat "$state.identity")" ]; }
}

has_no_stray_folder() {
  stray=$(stray_folder_in "$path")
  reason="stray $stray"
  [ -z "$stray" ]
}

note_contents() {
  has_trait written && [ ! -e "$state.contents" ] || return 0
  # Pages that the run has left in the cache would later count as another program's writes.
  [ "$kind" != block ] || ! has_trait buffered || sync "$link" 2>/dev/null
  contents >"$state.contents" || true
}

# The profile's commands may change a file, but then nobody knows whose data it holds.
note_change_by_commands() {
  [ -e "$state.released" ] || return 0
  [ "$(contents)" = "$(cat "$state.released")" ] || : >"$state.foreign"
  rm -f "$state.released"
}

# A first write on an overlay file system gives a file a new time of birth.
renew_identity() {
  [ "$kind" != file ] || [ "$(identity_of "$link")" = "$(cat "$state.identity")" ] ||
    identity_of "$link" >"$state.identity"
}

begin_point() {
  hold && is_in_place || return
  note_change_by_commands
  has_trait written || return 0
  is_free && is_unchanged || return
  case " $wanted " in *" formatting "*) ! has_trait formatted || has_no_stray_folder ;; esac
}

allow_writes() {
  case "$kind $wanted " in
    anchor* | side* | *" all "* | *" $name "* | *" ${id%%-*}.$name "*) rm -f "$state.contents" ;;
    *) note_contents ;;
  esac
}

end_point() {
  hold || return
  note_change_by_commands
  note_contents
  ! has_trait claimed || ! has_trait holdable || claim || return
  renew_identity
}

release_path() {
  [ -e "$state.held" ] && [ "$kind" != side ] || return 0
  is_in_place && is_unchanged && renew_identity && rm -f "$state.contents" || return
  [ "$kind" != file ] || ! has_trait written || contents >"$state.released"
}

# A process has closed its files only when it is gone, or a zombie.
end_holders() {
  holders=$(grep -ls "BENCHLENS_GUARD=$id" /proc/[0-9]*/environ | awk -F/ '{ print $3 }')
  for holder in $holders; do kill -KILL "$holder" 2>/dev/null; done
  for holder in $holders; do
    while grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$holder/status"; do sleep 0.01; done
  done
  for name in $names; do
    describe "$name"
    [ "$kind" = side ] || rm -f "$folder/guard/$name.held" "$folder/guard/$name.claimed"
  done
}

# A path that was lost without a reason was lost to a full disk, so it is checked again here.
is_own_data() {
  note_change_by_commands
  [ ! -s "$state.lost" ] && [ ! -e "$state.foreign" ] && [ ! -L "$path" ] || return 1
  if [ "$kind" = side ] && [ -e "$state.held" ]; then
    is_unchanged
  elif [ -e "$state.identity" ]; then
    [ "$(identity_of "$path")" = "$(cat "$state.identity")" ] && is_unchanged
  else
    [ "$(stamp "$path")" = "$expected" ]
  fi
}

# In $stamped, a plus stands for the next of the named files.
stamps() {
  is_closing=yes
  stamp_named | for name in $stamped; do
    if [ "$name" = + ]; then
      read -r own
    else
      describe "$name"
      state=$folder/guard/$name link=$path
      own=$(exec </dev/null 2>/dev/null; is_own_data && stamp "$path")
    fi
    emit stamp "$own" || return
  done
}

# A copy can keep an old time of modification, but not the time of its change.
late_stamps() {
  stamps
  printf '%s\n' "${stamped_paths?}" | while IFS= read -r path && [ -n "$path" ]; do
    if [ -d "$path" ]; then set -- "$path"/vdb*.dir; else set -- "$path"; fi
    emit changed "$(find "$@" -exec stat -c %Z {} + 2>/dev/null | awk '$1 > last { last = $1 } END { print last + 0 }')"
  done
}

begin() {
  wanted=$*
  each_path begin_point
  begin_named "$@"
  for lost in "$folder"/guard/*.lost; do
    [ ! -e "$lost" ] || { cp "$lost" "$folder/fault"; cancel_named; return 1; }
  done
  each_path allow_writes
  : >"$folder/guard/begun"
}

end() {
  # Only the last close of a device writes out its cached pages, and drops them.
  [ -z "$reopens" ] || end_holders
  each_path end_point
  end_named
}

release() {
  each_path release_path
  end_holders
}

# It fails if the stamps cannot be written, as on a full disk. The client then asks for late_stamps.
close() {
  stamps
  status=$?
  end_holders
  return $status
}

# Several of Vdbench's workers on one host may call it at once.
case $1 in begin | end | release)
  mkdir -p "$folder/guard" && exec 8>>"$folder/guard/lock" && flock 8 || exit ;;
esac
"$@"
