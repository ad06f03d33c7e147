# What a batch job does on its node in place of a client's pre-flight, before it starts the supervisor.
# The client has prepared a launch for each engine that the node may have, and for what it expects at
# each path. This chooses one, and refuses the run unless every path is as expected. All that it finds
# goes to the file "report", from which the client describes the node, or explains a refusal.
#
# It comes after inspect.sh, and after these functions: probe, which is probe.sh; choose, which sets
# $launch and its $program; and for each launch, check_N and lay_out_N.
: "${id:?}" "${folder:?}" "${report:?}" "${resumed_machine?}" "${local_types:?}" "${login_boot?}"

refusal='' position=-1
tab=$(printf '\t')

publish_report() {
  exec >&2
  mv "$report" "$folder/report"
}

# Takes the reason, and for a path its position among the checks.
refuse() {
  emit refused "$*"
  refusal=yes
}

stop_if_refused() {
  [ -z "$refusal" ] || { publish_report && exit 1; }
}

# Takes a program and the oldest version that will do, if any.
has_program() {
  awk -F "$tab" -v name="$1" -v oldest="$2" '
    function rank(version, parts) { split(version, parts, "."); return (parts[1] * 1000 + parts[2]) * 1000 + parts[3] }
    $1 == "program" { isOwn = $2 == name; if (isOwn) isThere = 1 }
    isOwn && $1 == "obstacle" { isThere = 0 }
    isOwn && $1 == "printed" && version == "" && match($2, /^fio-[0-9]|^v[0-9]|version "[0-9]|distribution: vdbench[0-9]/) {
      version = substr($2, RSTART + RLENGTH - 1)
      if (name == "vdbench") version = substr(version, 1, 1) "." substr(version, 2, 2) "." substr(version, 4, 2)
    }
    END { exit !(isThere && rank(version) >= rank(oldest)) }' "$report"
}

digest() { printf %s "$1" | sha256sum | head -c 16; }

# Takes a key of inspect.sh, and prints its value for the latest path.
fact() { sed -n "s/^$1$tab//p" "$folder/guard/facts" | head -n 1; }

has_fact() { grep -q "^$1$tab" "$folder/guard/facts"; }

has_flag() {
  case " $flags " in *" $1 "*) ;; *) return 1 ;; esac
}

# A file server and its clients can differ on a file's time of birth, which ends its stamp.
without_birth() { printf '%s\n' "$1" | cut -d ' ' -f 1-5; }

is_as_expected() {
  kind=$(fact kind) found_stamp=$(fact stamp)
  case ${real?} in /dev/shm | /dev/shm/*) ;; /dev | /dev/*) return 1 ;; esac
  ! has_flag written || { has_fact writable && ! has_fact use; } || return
  ! has_flag no-stray || [ -z "$(fact stray)" ] || return
  ! has_flag no-link || [ -z "$(fact link)" ] || return
  case $expected_kind:$kind in
    scratch:directory) ;;
    new:missing) has_fact parent || has_flag makes-parents ;;
    new:directory) has_flag anchor && [ -z "$found_stamp" ] ;;
    file:file | directory:directory)
      has_fact readable && [ "$(without_birth "$found_stamp")" = "$(without_birth "$expected_stamp")" ] || return
      # A node's own disk can have a copy with the same stamp, if both machines come from one image.
      ! has_flag written || [ -z "$is_local" ] ||
        { [ "$(first_line /proc/sys/kernel/random/boot_id)" = "$login_boot" ] && has_flag "on-$file_system"; }
      ;;
    *) return 1 ;;
  esac
}

# Takes a path's name in the guard, the path, what is expected there, the stamp of that, the bytes that
# the run adds, the storage that a resumed run had, its line among the stamps, and its flags.
check() {
  position=$((position + 1))
  checked=$1 expected_kind=$3 expected_stamp=$4 flags=$8 real='' is_local=''
  if has_flag written; then inspect "$2" fill; else inspect "$2" read; fi >"$folder/guard/facts"
  cat "$folder/guard/facts"
  read -r file_system blocks block_size all_blocks type <<FACT
$(fact fileSystem)
FACT
  ! printf '%s\n' "$type" | grep -Eq "$local_types" || is_local=local
  is_as_expected || { refuse path $position && return; }
  [ -z "$6" ] || [ "$(digest "$(fact storage)")" = "$6" ] || refuse resumed
  [ "$all_blocks" = 0 ] || echo "$file_system $blocks $block_size $5" >>"$folder/guard/space"
  printf '%s\n' "$real" "$found_stamp" "$is_local" >"$folder/guard/$checked.found"
  has_flag side || printf '%s\n' "$real" >>"$folder/guard/sampled"
  [ "$expected_kind" != new ] || printf '%s %s %s\n' "$checked" "$7" "${near?}" >>"$folder/guard/new"
}

has_room() {
  awk '{ needed[$1] += $4 } NF == 4 && needed[$1] > $2 * $3 { exit 1 }' "$folder/guard/space"
}

# Each scratch folder gets a private one inside it, so that all that a program leaves there can be removed.
make_scratch_folders() {
  for found in "$folder"/guard/scratch-*.found; do
    [ -e "$found" ] && IFS= read -r real <"$found" || continue
    name=${found##*/}
    name=${name%.found}
    ln -s "${real%/}/benchlens-$id-$name" "$folder/$name" && mkdir -m 700 "${real%/}/benchlens-$id-$name" ||
      refuse scratch "$real"
  done
}

emit job "${SLURM_JOB_ID:-}"
emit jobNode "${SLURMD_NODENAME:-}"
emit jobPartition "${SLURM_JOB_PARTITION:-}"
emit jobCpus "${SLURM_CPUS_ON_NODE:-}"
machine="$(first_line /etc/machine-id) $(uname -n)"
# The arguments are the values of the variables in the paths.
for value; do
  emit variable "${value:+set}"
  [ -n "$value" ] || refuse variable
done
[ -z "$resumed_machine" ] || [ "$(digest "$machine")" = "$resumed_machine" ] || refuse resumed
probe
runs=$(sed -n "s/^runs$tab//p" "$report")
choose && [ -n "$runs" ] || refuse engine
stop_if_refused
emit launch "${launch:?}"
# A launcher finds its files from its real path.
BENCHLENS_LAUNCHER=$(awk -F "$tab" -v name="${program?}" '$1 == "program" { isOwn = $2 == name } isOwn && $1 == "path" { print $2 }' "$report")
export BENCHLENS_LAUNCHER

# Locks and the guard's notes stay on the node, since a shared file system may have no locks.
mkdir -p "$runs/$id/guard" && : >"$runs/$id/alive" && ln -s "$runs/$id/alive" "$runs/$id/guard" "$folder" &&
  : >"$folder/guard/space" && : >"$folder/guard/sampled" || exit
exec 9>>"$runs/lock" 7>>"$folder/alive"
if ! flock -n 9; then
  echo waiting >"$folder/stage"
  flock 9 7>&- || exit
  rm -f "$folder/stage"
fi
flock 7

emit paths ''
"check_$launch" "$@"
has_room || refuse space
stop_if_refused
make_scratch_folders
stop_if_refused
"lay_out_$launch" || exit
: >"$folder/log"
publish_report
[ ! -e "$folder/stopped" ] || exit
exec sh "$folder/supervisor.sh" >/dev/null 2>&1
