/*
 * A FUSE file system with one file, drive.dat, which behaves as a first-in, first-out queue with a
 * fixed number of servers and a fixed service time. It ends when its standard input does.
 *
 * Usage: queueDrive MOUNT BYTES SERVERS SERVICE_MS CLIFF_BYTES CLIFF_FACTOR DRIFT_PCT_PER_MINUTE
 * A line "SECONDS FACTOR" on standard input multiplies the service time for so long.
 */
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fuse_lowlevel.h>
#include <linux/fuse.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define NAME "drive.dat"
#define FILE_INODE 2
#define MOST_PENDING 4096
#define MOST_SERVERS 256
/* Without it the kernel sends one write at a time. Headers before Linux 6.2 lack its name. */
#define PARALLEL_DIRECT_WRITES (1 << 6)

struct pending {
  fuse_req_t request;
  double due;
  size_t size;
  off_t offset;
  int is_write;
};

static struct pending queue[MOST_PENDING];
static int queued, servers;
static double free_at[MOST_SERVERS];
static double service, cliff_bytes, cliff_factor, drift_per_second;
static double first_io_at, written, disturbed_until, disturbance;
static struct timespec changed_at;
static char *data;
static off_t bytes;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* An I/O starts when the one before it was due, so a late reply does not lower the capacity. */
static void enqueue(fuse_req_t request, size_t size, off_t offset, int is_write) {
  if (queued == MOST_PENDING) {
    fuse_reply_err(request, EBUSY);
    return;
  }
  int server = 0;
  for (int other = 1; other < servers; other++)
    if (free_at[other] < free_at[server]) server = other;
  double start = now();
  if (first_io_at == 0) first_io_at = start;
  if (free_at[server] > start) start = free_at[server];

  double time = service * (1 + drift_per_second * (start - first_io_at));
  if (is_write && cliff_bytes > 0 && written >= cliff_bytes) time *= cliff_factor;
  if (start < disturbed_until) time *= disturbance;
  if (is_write) written += size;
  free_at[server] = start + time;
  queue[queued++] = (struct pending){request, start + time, size, offset, is_write};
}

/* Gives the seconds until the next reply is due. */
static double reply_to_due(void) {
  double time = now(), next = time + 60;
  int kept = 0;
  for (int index = 0; index < queued; index++) {
    struct pending io = queue[index];
    if (io.due > time) {
      queue[kept++] = io;
      if (io.due < next) next = io.due;
    } else if (io.is_write) {
      fuse_reply_write(io.request, io.size);
    } else {
      fuse_reply_buf(io.request, data + io.offset, io.size);
    }
  }
  queued = kept;
  time = now();
  return next > time ? next - time : 0;
}

static struct stat attributes(fuse_ino_t inode) {
  int is_file = inode == FILE_INODE;
  return (struct stat){
      .st_ino = inode,
      .st_mode = is_file ? S_IFREG | 0644 : S_IFDIR | 0755,
      .st_nlink = is_file ? 1 : 2,
      .st_uid = getuid(),
      .st_gid = getgid(),
      .st_size = is_file ? bytes : 0,
      .st_blocks = is_file ? bytes / 512 : 0,
      .st_mtim = changed_at,
      .st_ctim = changed_at,
  };
}

static void on_init(void *unused, struct fuse_conn_info *connection) {
  connection->max_background = connection->congestion_threshold = MOST_PENDING / 2;
  connection->want &= ~FUSE_CAP_SPLICE_READ;
  puts("ready");
  fflush(stdout);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name) {
  struct fuse_entry_param entry = {.ino = FILE_INODE, .attr = attributes(FILE_INODE)};
  if (strcmp(name, NAME) == 0) fuse_reply_entry(request, &entry);
  else fuse_reply_err(request, ENOENT);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *file) {
  struct stat found = attributes(inode);
  fuse_reply_attr(request, &found, 0);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *file) {
  if (offset >= bytes) fuse_reply_buf(request, NULL, 0);
  else enqueue(request, offset + (off_t)size > bytes ? (size_t)(bytes - offset) : size, offset, 0);
}

static void on_write(fuse_req_t request, fuse_ino_t inode, const char *buffer, size_t size,
                     off_t offset, struct fuse_file_info *file) {
  if (offset + (off_t)size > bytes) {
    fuse_reply_err(request, ENOSPC);
    return;
  }
  memcpy(data + offset, buffer, size);
  clock_gettime(CLOCK_REALTIME, &changed_at);
  enqueue(request, size, offset, 1);
}

/* libfuse before 3.15 cannot ask for parallel writes, so this reply is written by hand. */
static int reply_to_open(int channel, const struct fuse_in_header *header) {
  struct {
    struct fuse_out_header header;
    struct fuse_open_out open;
  } reply = {{sizeof reply, 0, header->unique},
             {.open_flags = FOPEN_DIRECT_IO | PARALLEL_DIRECT_WRITES}};
  return write(channel, &reply, sizeof reply);
}

/* Gives 0 at the end of standard input. */
static int read_disturbance(void) {
  char line[100] = "";
  double seconds;
  if (read(STDIN_FILENO, line, sizeof line - 1) <= 0) return 0;
  if (sscanf(line, "%lf %lf", &seconds, &disturbance) == 2) disturbed_until = now() + seconds;
  return 1;
}

static void serve(struct fuse_session *session) {
  int channel = fuse_session_fd(session);
  struct pollfd inputs[] = {{channel, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
  struct fuse_buf buffer = {0};
  while (!fuse_session_exited(session)) {
    double wait = reply_to_due();
    struct timespec timeout = {(time_t)wait, (long)((wait - (time_t)wait) * 1e9)};
    if (ppoll(inputs, 2, &timeout, NULL) <= 0) continue;
    if (inputs[1].revents && !read_disturbance()) return;
    if (!inputs[0].revents || fuse_session_receive_buf(session, &buffer) <= 0) continue;
    const struct fuse_in_header *header = buffer.mem;
    if (header->opcode == FUSE_OPEN) reply_to_open(channel, header);
    else fuse_session_process_buf(session, &buffer);
  }
}

int main(int count, char **words) {
  if (count != 8) return 2;
  bytes = atoll(words[2]);
  servers = atoi(words[3]);
  service = atof(words[4]) / 1000;
  cliff_bytes = atof(words[5]);
  cliff_factor = atof(words[6]);
  drift_per_second = atof(words[7]) / 100 / 60;
  data = calloc(bytes, 1);
  if (!data || servers < 1 || servers > MOST_SERVERS) return 2;
  clock_gettime(CLOCK_REALTIME, &changed_at);
  /* Replies should be on time on a busy machine too. Only root may raise the priority. */
  prctl(PR_SET_TIMERSLACK, 1);
  setpriority(PRIO_PROCESS, 0, -20);

  struct fuse_lowlevel_ops operations = {
      .init = on_init, .lookup = on_lookup, .getattr = on_getattr, .read = on_read, .write = on_write};
  char *options[] = {words[0], "-o", "auto_unmount,fsname=queueDrive"};
  struct fuse_args arguments = FUSE_ARGS_INIT(3, options);
  struct fuse_session *session = fuse_session_new(&arguments, &operations, sizeof operations, NULL);
  if (!session || fuse_session_mount(session, words[1]) != 0) return 1;
  serve(session);
  fuse_session_unmount(session);
  return 0;
}
