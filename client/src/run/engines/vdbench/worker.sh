# Starts one of Vdbench's workers, as a process of the run's part on this host. Its arguments are
# "SlaveJvm -m MASTER ...". Needs $folder, $base, $vdbench, $java, $isTarget and $master.

is_alive && cd "$base" || exit 1
address=$3
shift 3
# Vdbench gives the address of the master's own name, which is often one of loopback.
case $isTarget$master:$address in
  :127.* | :localhost) address=${SSH_CONNECTION%% *} ;;
esac
PATH=${java%/*}:$PATH LC_ALL=C.UTF-8 exec "$vdbench" SlaveJvm -m "$address" "$@"
