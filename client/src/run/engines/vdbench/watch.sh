# Vdbench would wait three minutes for a host that is cut off. This ends it as soon as a link does.

(
  while all_is_well; do sleep 0.2; done
  printf '\nbenchlens: %s\n' "${trouble?}"
  # The script outlives this signal, to trim the reports. Vdbench may hang on the host that is gone.
  trap '' TERM
  signal_run TERM
  trap - TERM
  sleep 5
  signal_run KILL
) 2>/dev/null &
