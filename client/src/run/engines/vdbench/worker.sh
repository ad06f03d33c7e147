# Starts one of Vdbench's workers, as a process of the run's part on this host.
: "${folder:?}" "${base:?}" "${vdbench:?}" "${java?}"

is_alive && cd "$base" || exit 1
GUARD_HOOK=$folder/hook.sh PATH=${java%/*}:$PATH LC_ALL=C.UTF-8 exec "$vdbench" "$@"
