# Ends the run $id in $folder, and waits until it has.

# Its processes may have outlived its folder.
is_alive || { end_members; exit 0; }
: >"$folder/cancel"
# The engine may be only just starting, so one look for its processes is not enough.
for _ in 1 2 3 4 5; do
  end_members
  is_alive || break
  sleep 0.05
done
[ -z "$(members)" ] || fail stuck 'A process of the run is waiting for its device, and cannot be ended.'
