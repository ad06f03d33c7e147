# The steps of a run with Vdbench. Needs $out, the report folder that does not exist yet.

give_up() {
  echo "benchlens: fault $1 $2"
  exit 1
}

# Java spells file names by the locale, and in one that it lacks puts a ? for each foreign letter.
export LC_ALL=C.UTF-8
require_utf8() {
  command -v locale >/dev/null || return 0
  [ "$(locale charmap 2>/dev/null)" = UTF-8 ] || give_up no-utf8 -
}

# The reports are fetched whole, and each has a row for each interval. Where together they would
# pass about 64 MiB, the large ones keep only their averages. The log has every interval's totals.
trim_reports() {
  cd "${out:?}" 2>/dev/null || return 0
  rm -f config.html swat_mon*
  # Other files there are the work of the profile's own commands.
  set -- *.html
  most=$((32 * 1024 * 1024 / $# + 65536))
  for report; do
    [ "$report" = flatfile.html ] && limit=$((32 * 1024 * 1024)) || limit=$most
    [ -f "$report" ] && [ "$(stat -c %s "$report")" -gt "$limit" ] || continue
    LC_ALL=C awk -v limit="$limit" '
      $1 ~ /^[0-9][0-9]:[0-9][0-9]:/ && ($2 ~ /^[0-9]+$/ || ($2 ~ /\// && $4 ~ /^[0-9]+$/)) { next }
      /[Ii]nterval.*(i\/o|ReqstdOps)/ || $1 == "rate" { if (seen[$NF NF]++) next }
      (bytes += length + 1) > limit { print "The rest is left out."; exit }
      { print }' "$report" >../trimmed && mv ../trimmed "$report"
  done
}

# Takes the launcher and the profile.
measure() {
  [ ! -e "$out" ] || give_up old-folder -
  # A cancel ends Vdbench, and leaves this script the time to trim.
  trap : TERM
  "$1" -f "$2" -o "$out"
  status=$?
  echo "benchlens: exit $status"
  trim_reports
  exit $status
}
