# Sends the artifacts of the run in $folder. A file that cannot be sent moves to $folder-files.
: "${folder:?}"

# After a reboot has emptied /tmp, any account could have made this folder, with a guard.sh of its own.
[ "$(id -u)" != 0 ] || { [ -O "${folder%/*}" ] && [ ! -L "${folder%/*}" ]; } || exit 0

for file in status log; do
  [ -e "$folder/$file" ] && emit lastSign "$(stat_format %Y "$folder/$file")" && break
done
[ ! -e "$folder/fault" ] || cat "$folder/fault"
if [ -e "$folder/stamps" ]; then
  emit stamped end && cat "$folder/stamps"
elif [ -e "$folder/guard.sh" ] && ! is_alive; then
  emit stamped later && sh "$folder/guard.sh" late_stamps
fi

if [ -s "$folder/counters" ]; then
  emit counters ''
  send "$folder/counters" "$(stat_format %s "$folder/counters")" 0
fi

kept=$folder-files

# Takes a folder, and a command to call with each file below it, hidden ones too.
each_file() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -f "$entry" ]; then
      "$2" "$entry"
    elif [ -d "$entry" ] && [ ! -L "$entry" ]; then
      each_file "$entry" "$2"
    fi
  done
}

send_or_keep() {
  # A line break in a name would end the line that announces it.
  name=$(printf %s "${1#"$folder"/}" | tr '\n' _)
  size=$(stat_format %s "$1")
  case $name in
    out/*/*) is_report= ;;
    out/*.html | out/*.json | out/*.out) is_report=yes ;;
    *) is_report= ;;
  esac
  if [ -n "$is_report" ] || { [ "$size" -le 10485760 ] && [ -r "$1" ]; }; then
    emit file "${name#*/}"
    send "$1" "$size" 0
  elif [ ! -L "$1" ]; then
    name=$kept/${name#*/}
    while [ -e "$name" ] && [ -e "$1" ]; do name=${name}_; done
    # Another client may be moving it at the same moment.
    mkdir -p "${name%/*}" && mv "$1" "$name" 2>/dev/null || [ ! -e "$1" ] || emit unmoved "$1"
  fi
}

# A job's input is in the record already, and its output is in out/ under another name.
send_job_file() {
  case $1 in */input.inp | */input.out)
    for output in "$folder"/out/*.out; do [ "$output" -ef "${1%/*}/input.out" ] && return; done ;;
  esac
  send_or_keep "$1"
}

emit_kept() {
  emit kept "$(readlink -f "$1")"
  emit stamp "$(stamp "$1")"
}

each_file "$folder/out" send_or_keep
each_file "$folder/jobs" send_job_file
each_file "$kept" emit_kept
