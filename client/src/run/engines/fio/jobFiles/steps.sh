# What a job file needs besides the steps of the fio engine, after which this comes. Its lines name
# their own paths, so fio works in $base and does not use the guard's links.
: "${fio:?}" "${base:?}" "${file=}" "${report=}"

# shellcheck disable=SC2034 # condense reads it.
has_clock=1
mkdir layout aux || exit

# A job file's variables may have any name, so they are set last.
run_fio() {
  (
    # A cancel ends the reader of fio's output too. fio must live to delete a file that is half laid out.
    trap '' PIPE
    export BENCHLENS_LOGS="$PWD/${report%.json}"
    set -- "$PWD/${file%.fio}.env" "$fio" --output-format=json+ --eta=never "$@" "$PWD/$file"
    # shellcheck disable=SC1090 # Each point has its own.
    cd "$base" && . "$1" && shift && exec "$@"
  ) 2>complaints </dev/null
  echo "exit $?"
}

# Takes the name of a job file that only lays out files.
lay_out() {
  file=$1.fio report=layout/$1.json
  cp "$file" out/
  ending=$(run_fio | tail -n 1)
  [ "$ending" != 'exit 0' ] || return 0
  head -n 20 complaints | while IFS= read -r line; do printf 'said %s\n' "$line"; done
  echo "failed ${ending##* }"
  exit "${ending##* }"
}

# Prints fio's last report on one line, without the options, which may hold secrets.
print_report() {
  printf 'report '
  LC_ALL=C awk '
    isOptions { isOptions = $0 !~ /^ *},?$/; next }
    /^ *"(job|global) options" : [{]$/ { isOptions = 1; next }
    { sub(/^ +/, ""); printf "%s", $0 }' "$report"
  echo
}

# A job without filename= uses its section's name as one, if that is anything but a regular file.
# Takes that name, "yes" if the plan expects so, and the numbers of the point and the job.
check_name() {
  case $1 in /*) path=$1 ;; *) path=$base/$1 ;; esac
  if [ -L "$path" ] || { [ -e "$path" ] && [ ! -f "$path" ]; }; then found=yes; else found=no; fi
  [ $found = "$2" ] || { echo "misnamed $3 $4" && exit 1; }
}

# fio puts dumps and the state of a verification into one folder. The dumps are for the record, and
# the state is for a later fio in $base. Takes the name of a state file.
link_state() {
  ln -sf "$base/$1" "aux/$1" || exit
}

keep_dumps() {
  for dump in aux/* aux/.[!.]*; do
    [ -L "$dump" ] || [ ! -f "$dump" ] || mv "$dump" "${report%.json}.${dump#aux/}"
  done
}
trap keep_dumps EXIT
