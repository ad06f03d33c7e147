# Prints a sample for each line of input, which may have the size of the run's log:
#   sample UPTIME UPTIME CPU... OWN_USER OWN_SYSTEM OWN_READ OWN_WRITTEN COUNTERS...
# The two uptimes are from before and after the reading. CPU is the first 8 figures of /proc/stat.
# The next four are sums over the run's processes, and each device has the first 11 of its counters.
function first_line(file,  line) {
  if ((getline line <file) <= 0) line = ""
  close(file)
  return line
}
function fields(line, from, to,  all, text) {
  split(line, all)
  for (; from <= to; from++) text = text " " (from in all ? all[from] : "-")
  return text
}
# Fills "stat" with the fields of a process, from the third on. A program's name may hold spaces.
function read_process(pid,  line) {
  line = first_line("/proc/" pid "/stat")
  return sub(/.*\) /, "", line) && split(line, stat)
}
# A thread has no exit signal, and is counted with its process.
function consider(pid) {
  if (pid in own || !read_process(pid) || stat[36] == -1) return
  if (stat[2] in own || stat[4] == supervisor) own[pid] = 1
  else if (run != "") strangers = strangers " /proc/" pid "/environ"
}
# Only the process ids that were given out since the last sample are looked at. On a host, sshd
# starts the run's processes, so they are known by their environment, which one that is just starting
# has only at the next sample.
function find_processes(  load, pid, command, earlier, parts) {
  split(first_line("/proc/loadavg"), load)
  earlier = strangers
  strangers = ""
  if (load[5] >= newest && load[5] - newest < 4000) {
    for (pid = newest + 1; pid <= load[5]; pid++) consider(pid)
  } else {
    command = "ls /proc | sort -n"
    while ((command | getline pid) > 0) if (pid ~ /^[0-9]+$/) consider(pid)
    close(command)
  }
  newest = load[5] + 0
  if (earlier strangers == "") return
  command = "exec grep -ls BENCHLENS_RUN=" run earlier strangers
  while ((command | getline pid) > 0) if (split(pid, parts, "/")) own[parts[3]] = 1
  close(command)
}
# A process's figures include those of the children that it has waited for.
function own_totals(  pid, file, line, pair, user, kernel, io, gone) {
  for (pid in own) {
    if (!read_process(pid)) { gone[pid] = 1; continue }
    user += stat[12] + stat[14]
    kernel += stat[13] + stat[15]
    file = "/proc/" pid "/io"
    while ((getline line <file) > 0) if (split(line, pair) == 2) io[pair[1]] += pair[2]
    close(file)
  }
  for (pid in gone) delete own[pid]
  if (!("read_bytes:" in io)) return sprintf(" %.0f %.0f - -", user, kernel)
  return sprintf(" %.0f %.0f %.0f %.0f", user, kernel, io["read_bytes:"], io["write_bytes:"])
}
BEGIN {
  devices = split(ENVIRON["files"], files)
  newest = supervisor + 0
  own[supervisor] = 1
}
{
  if (NF) print "log\t" $1
  find_processes()
  before = fields(first_line("/proc/uptime"), 1, 1)
  figures = fields(first_line("/proc/stat"), 2, 9) own_totals()
  for (device = 1; device <= devices; device++) figures = figures fields(first_line(files[device]), 1, 11)
  print "sample\t" substr(before, 2) fields(first_line("/proc/uptime"), 1, 1) figures
  fflush()
}
