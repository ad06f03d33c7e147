# Filters for the text that the kernel and system tools print. Each reads standard input.

# From mountinfo: the device number, source and mount point of each mount. A "-" ends the optional
# fields.
parse_mounts() {
  awk '{ for (i = 7; i < NF && $i != "-"; i++); print $3, $(i + 2), $5 }'
}

# From mountinfo: the type and source of the mount with this device number. It fails if there is
# none, or if the source is a device.
parse_mount_source() {
  awk -v number="$1" '$3 == number { for (i = 7; i < NF && $i != "-"; i++); source = $(i + 1) " " $(i + 2) }
    END { if (source == "" || source ~ / \/dev\//) exit 1; print source }'
}

# From /proc/net/fib_trie: the machine's own IPv4 addresses, except those of loopback.
parse_addresses() {
  awk '/32 host/ && last !~ /^127[.]/ { printf "%s ", last } { last = $2 }'
}

# From wipefs -p: each type of signature, once.
parse_signature_types() {
  awk -F, '/^0x/ && !seen[$NF]++ { printf "%s ", $NF }'
}

# From find's errors below /proc: a "closed" line for each process that this account may not inspect.
parse_denied_processes() {
  awk -F/ '/denied|not permitted/ { print "closed\t" $3 }' | sort -u
}

# From ls -ln /proc/*/fd: each descriptor with its file, except for the processes in the given paths.
parse_open_links() {
  skipped=$1 awk '
    /^\/proc/ { process = substr($0, 1, length - 3); isSkipped = index(ENVIRON["skipped"], process) }
    !isSkipped && match($0, / [0-9]+ -> \//) { print process "fd/" substr($0, RSTART + 1) }'
}

# From the info file of a LIO backstore: the file or device that it exports.
parse_lio_backstore() {
  sed -n 's/.* File: \(.*\)  Size: .*/\1/p; s/.*iBlock device: \([^ ]*\).*/\/dev\/\1/p'
}
