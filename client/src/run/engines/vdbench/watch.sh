# Vdbench would wait three minutes for a host that is cut off. This ends it as soon as a link does.

(
  while all_is_well; do sleep 0.2; done
  printf '\nbenchlens: %s\n' "$trouble"
  # The script outlives this signal, to trim the reports. Vdbench may hang on the host that is gone.
  trap '' TERM
  kill -TERM $(members)
  trap - TERM
  sleep 5
  kill -KILL $(members)
) 2>/dev/null &
