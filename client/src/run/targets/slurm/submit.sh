# Submits the job whose files are in $folder. The script's arguments are those of sbatch.
: "${folder:?}"

# The job's id must be noted even if the connection is lost meanwhile.
trap '' HUP PIPE TERM
answer=$(trap - TERM && cd "$folder" && exec sbatch "$@" job.sh 2>"$folder/complaint")
job=$(printf '%s\n' "$answer" | grep -E '^[0-9]+(;.+)?$' | tail -n 1)
if [ -n "$job" ]; then
  echo "$job" >"$folder/job"
  rm -f "$folder/complaint"
elif ! grep -qiE 'timed out|zero bytes|connection reset|unexpected' "$folder/complaint" &&
  [ -s "$folder/complaint" ]; then
  # After those errors the controller may have taken the job all the same, which a poll finds out.
  find_job && [ -n "${found?}" ] || conclude REFUSED
fi
