# Functions for the scripts that run on the login node of a Slurm cluster. It comes after common.sh.

# Some clusters provide Slurm's commands through a module that only a login shell loads.
find_slurm() {
  if ! has sbatch && has bash; then
    eval "$(bash -lc 'export -p' 2>/dev/null |
      sed -En 's/^(declare -x|export) ((PATH|LD_LIBRARY_PATH|SLURM_CONF)=)/export \2/p')"
  fi
  has sbatch || fail unsupported 'The program sbatch was not found. Set "host" to a login node of the cluster.'
  # These would hide a job from the answers.
  # shellcheck disable=SC2046 # Each name is a word.
  unset $(env | sed -En 's/^((SQUEUE|SCANCEL|SINFO)_[A-Z_0-9]*)=.*/\1/p')
}

# Takes a key, and prints each line of standard input under it.
emit_lines() {
  while IFS= read -r line || [ -n "$line" ]; do emit "$1" "$line"; done
}

# Takes the name of a file in the run's folder, and prints its lines under that key.
emit_file() {
  [ ! -e "${folder:?}/$1" ] || emit_lines "$1" <"$folder/$1"
}

# Takes a command of Slurm's with its arguments. It waits long for a controller that is down.
ask_slurm() {
  name=$1
  shift
  set -- "$name" ${cluster:+"--clusters=$cluster"} "$@"
  if has timeout; then set -- timeout 20 "$@"; fi
  LC_ALL=C "$@" 2>&1
}

# Sets $job to the run's job, if its id is known. On a second cluster, sbatch prints ID;CLUSTER.
read_job() {
  job=$(cat "$folder/job" 2>/dev/null)
  case $job in *\;*) cluster=${job#*;} job=${job%%;*} ;; esac
}

# Sets $found to the id, state and reason of the run's job, or to nothing if Slurm has no such job.
# A job is known by its working folder, since the answer of sbatch may have been lost. Fails, with the
# reason in $answer, if Slurm does not answer.
find_job() {
  read_job
  if [ -n "$job" ]; then set -- --jobs="$job"; else set -- --user="$(id -u)"; fi
  answer=$(ask_slurm squeue --noheader --all --states=all "$@" --format='%i|%T|%r|%Z') ||
    case $answer in *'Invalid job id'*) ;; *) return 1 ;; esac
  # A cluster that has been set up anew gives the same id to another job.
  found=$(printf '%s\n' "$answer" | awk -F '|' -v job="$job" -v run="/${id:?}" \
    'index($0, run) || (job != "" && $1 == job && $NF !~ /^\//) { print; exit }')
  [ -z "$job" ] && [ -n "$found" ] || return 0
  job=${found%%|*}
  (echo "$job" >"$folder/job") 2>/dev/null || true
}

# Takes why the job is over. The job begins by making the folder "claim", which is atomic also on NFS.
# So where this makes it first, the job has not run and never will.
conclude() {
  if mkdir "$folder/claim" 2>/dev/null; then true >"$folder/unstarted"; fi
  [ -s "$folder/over" ] || (echo "$(date +%s) $1" >"$folder/over") 2>/dev/null || true
}
