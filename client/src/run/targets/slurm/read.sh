# Prints what the job has written to $folder, with its log from $offset on. It does not ask Slurm.
: "${folder:?}" "${base:?}" "${offset:?}" "${has_report?}"

# NFS remembers for a while that a file is missing, unless its folder is opened.
ls "${folder%/*}" >/dev/null 2>&1
if ! ls "$folder" >/dev/null 2>&1; then
  [ -d "$base" ] && [ ! -e "$folder" ] || fail work-dir "The folder $folder cannot be read."
  emit missing ''
  exit 0
fi
emit now "$(date +%s)"
emit fileSystem "$(LC_ALL=C stat -f -c %T "$folder")"
# The end is read before the log, so that the last lines cannot be missed.
for name in finished over job complaint node stage; do emit_file $name; done
[ ! -e "$folder/cancel" ] || emit cancelled ''
[ ! -e "$folder/unstarted" ] || emit unstarted ''
[ ! -e "$folder/over" ] || tail -n 5 "$folder/slurm.out" 2>/dev/null | emit_lines said
if [ -z "$has_report" ]; then
  [ -e "$folder/report" ] || exit 0
  emit_file report
fi
# Unlike stat, an open makes NFS ask for the size.
size=$(wc -c 2>/dev/null <"$folder/log")
[ "${size:-0}" -le "$offset" ] || send "$folder/log" $((size - offset)) "$offset"
