# Finds out which of the kernel's queues fio can use, on the machine that has the luns. It only reads.
: "${fio:?}"

trial() {
  "$fio" --minimal --readonly --thread --direct=1 --rw=randread --norandommap --invalidate=0 \
    --disk_util=0 --clocksource=clock_gettime --allow_file_create=0 --create_on_open=1 "$@" 2>/dev/null
}

# Takes a number of jobs, a depth and a lun. Containers often forbid io_uring, and kernels before 5.12
# count its rings as locked memory, so the trial holds as many as the run will need.
has_io_uring() {
  trial --name=ring --ioengine=io_uring --numjobs="$1" --iodepth="$2" --filename="$3" \
    --bs=4k --number_ios=2 --thinktime=50ms >/dev/null
}

# Takes the luns. Prints "parallel" if a read of each goes on after its submission has returned, "serial"
# if one is served within that call, as on some file systems, and nothing if libaio does not work.
# The fields are the shortest submission and the 90th percentile of the wait after it.
try_libaio() {
  count=$#
  for lun; do set -- "$@" --name="$lun" --filename="$lun"; done
  shift "$count"
  trial --ioengine=libaio --bs=64k --number_ios=32 --runtime=200ms --percentile_list=90 "$@" |
    awk -F';' '$1 == 3 && $5 == 0 && $6 > 0 { sub(/.*=/, "", $18); tried++; waited += $18 + 0 > $10 + 0 }
               END { if (tried) print (waited == '"$count"' ? "parallel" : "serial") }'
}

# Takes the arguments of has_io_uring, and any further luns. Prints those that hold of these words:
# io_uring, libaio, and parallel.
probe_queues() {
  has_io_uring "$@" &
  ring=$!
  shift 2
  served=$(try_libaio "$@")
  wait $ring && printf 'io_uring '
  if [ -n "$served" ]; then
    echo "libaio $served"
  else
    # io_uring hides whether a file system is serial, but a device never is.
    for lun; do [ -b "$lun" ] || return 0; done
    echo parallel
  fi
}
