# Deletes the file $path, or the Vdbench tree in it, if its stamp is still $expected.
: "${path:?}" "${expected?}"

[ ! -L "$path" ] && [ "$(stamp "$path")" = "$expected" ] || exit 0
if [ -d "$path" ]; then
  cd "$path" || exit 0
  foreign=$(find vdb*.dir ! -name 'vdb*.dir' ! -name 'vdb*.file' 2>/dev/null | head -n 1)
  [ -z "$foreign" ] || { emit foreign "$foreign" && exit 0; }
  rm -rf vdb*.dir vdb*.file no_dismount.txt && emit removed ''
else
  rm -f -- "$path" && emit removed ''
  # The folders of a job's kept files go with the last of them.
  case $path in *-files/*) open_runs_folder ;; *) exit 0 ;; esac
  case $path in "$(readlink -f "${runs:?}")"/*-files/*) rmdir -p "${path%/*}" 2>/dev/null ;; esac
fi
