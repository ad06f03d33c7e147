# Prints what the login node knows of the cluster. Needs $work.
: "${work:?}"

find_slurm
expand_work_dir
# Links are not followed, since the nodes may reach the folder through other ones.
absolute=$(mkdir -p -- "$work" 2>/dev/null && CDPATH='' cd -- "$work" && pwd) ||
  fail work-dir "Its workDir $work cannot be created. Check its permissions, or change workDir in benchlens.json."
emit host "$(uname -n)"
emit work "$absolute"
emit runs "${absolute%/}/benchlens-runs-$(id -u)"
emit runsKey "$(cat /proc/sys/kernel/random/boot_id) $(stat_format %d:%i "$absolute")"
emit free "$(LC_ALL=C stat -f -c '%a %S' "$absolute")"
emit defaultPartition "${SBATCH_PARTITION:-}"
emit version "$(sbatch --version 2>/dev/null | tail -n 1)"
if answer=$(ask_slurm sinfo --noheader --format='%P|%c|%l'); then key=partition; else key=unanswered; fi
printf '%s\n' "$answer" | emit_lines $key
