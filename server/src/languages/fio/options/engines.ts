// fio's engines, and the options that only some of them have.
import {
  BOOLEAN,
  COMMAND,
  COUNT,
  FLAG,
  oneOf,
  option,
  PATH,
  PERCENT,
  SIZE,
  SMALL_SIZE,
  TEXT,
  topic,
  type FioOption,
} from './option';

export interface IoEngine {
  readonly name: string;
  readonly doc: string;
  /**
   * Where its data lies. `files`: in the job's files. `remote`: where no local check sees it, so a
   * run asks as for a command. `program`: it runs one. A run refuses an `unlisted` engine.
   */
  readonly data: 'files' | 'none' | 'remote' | 'program' | 'unlisted';
  readonly since?: number | undefined;
}

function engines(
  data: IoEngine['data'],
  entries: Readonly<Record<string, readonly [doc: string, since?: number]>>,
): IoEngine[] {
  return Object.entries(entries).map(([name, [doc, since]]) => ({ name, doc, data, since }));
}

/** The likeliest first. */
export const ENGINES: readonly IoEngine[] = [
  ...engines('files', {
    libaio: ['Linux’s asynchronous I/O, which needs direct=1'],
    io_uring: ['Linux’s newer asynchronous I/O', 13],
    psync: ['pread and pwrite, one at a time'],
    sync: ['read and write, one at a time'],
    vsync: ['readv and writev, which join adjacent I/Os'],
    pvsync: ['preadv and pwritev, one at a time'],
    pvsync2: ['preadv2 and pwritev2, one at a time'],
    posixaio: ['POSIX asynchronous I/O'],
    mmap: ['copies to and from a mapped file'],
    splice: ['moves data through a pipe'],
    windowsaio: ['the asynchronous I/O of Windows'],
    solarisaio: ['the asynchronous I/O of Solaris'],
  }),
  ...engines('none', {
    null: ['no I/O, to measure fio itself'],
    cpuio: ['no I/O, only load on a processor'],
  }),
  ...engines('program', { exec: ['runs a program', 28] }),
  ...engines('remote', {
    rbd: ['a Ceph block image'],
    rados: ['objects in a Ceph pool', 5],
    nbd: ['a network block device', 16],
    nfs: ['an NFS server, without a mount', 27],
    http: ['objects over WebDAV, S3 or Swift', 9],
    gfapi: ['a Gluster volume, one I/O at a time'],
    gfapi_async: ['a Gluster volume'],
    libiscsi: ['an iSCSI lun, without the kernel', 14],
    dfs: ['a DAOS file system', 27],
    libhdfs: ['a Hadoop file system'],
    rdma: ['another host’s memory'],
    net: ['a network connection'],
    netsplice: ['a network connection, through a pipe'],
  }),
  ...engines('unlisted', {
    io_uring_cmd: ['NVMe commands through io_uring', 31],
    sg: ['SCSI commands'],
    xnvme: ['NVMe commands through xNVMe', 31],
    libzbc: ['commands to a zoned disk', 19],
    libblkio: ['a device through libblkio', 34],
    libcufile: ['files to and from a GPU’s memory', 26],
    libpmem: ['files in persistent memory', 3],
    pmemblk: ['a block pool in persistent memory, in older releases'],
    'dev-dax': ['a persistent memory device'],
    mtd: ['raw flash'],
    ime_psync: ['DDN’s IME, one I/O at a time', 9],
    ime_psyncv: ['DDN’s IME, with joined I/Os', 9],
    ime_aio: ['DDN’s IME', 9],
    filecreate: ['creates files', 2],
    filestat: ['looks up files', 18],
    filedelete: ['deletes files', 27],
    dircreate: ['creates folders', 37],
    dirstat: ['looks up folders', 37],
    dirdelete: ['deletes folders', 37],
    falloc: ['allocates space and punches holes'],
    ftruncate: ['sets the length of files'],
    e4defrag: ['moves the extents of files on ext4'],
  }),
];

const URING = ['io_uring', 'io_uring_cmd'];
const ON = { initial: '1' } as const;
const SECRET = { isSecret: true } as const;
const PORT = { ...COUNT, min: 1, max: 65_535 } as const;

function of(names: readonly string[], entries: Parameters<typeof topic>[2]): FioOption[] {
  return topic('Options of engines', { engines: names, effects: 'none' }, entries);
}

export const ENGINE_OPTIONS: readonly FioOption[] = [
  ...of(
    [...URING, 'pvsync2', 'sg', 'xnvme', 'libblkio'],
    [option('hipri', FLAG, 'Polls for completions, and does not wait for an interrupt.')],
  ),
  ...of(
    [...URING, 'libaio', 'pvsync2'],
    [option('nowait', BOOLEAN, 'An I/O that would block fails at once.', { since: 21 })],
  ),
  ...of(
    [...URING, 'pvsync2'],
    [
      option('uncached', COUNT, 'With 1, buffered I/O leaves nothing in the page cache.', {
        since: 17,
      }),
    ],
  ),
  ...of(
    ['pvsync2'],
    [
      option('hipri_percentage', PERCENT, 'The percentage of I/Os that are polled.', {
        initial: '100',
      }),
    ],
  ),
  ...of(
    ['libaio'],
    [
      option('userspace_reap', FLAG, 'Collects completions without a system call.'),
      option('libaio_vectored', BOOLEAN, 'Uses the vectored read and write commands.', {
        since: 39,
      }),
    ],
  ),
  ...of(
    [...URING, 'libaio'],
    [
      option(
        'cmdprio_percentage',
        { ...PERCENT, slots: 2 },
        'The percentage of reads, and of writes, that get a priority of their own.',
        { since: 18 },
      ),
      option(
        'cmdprio_class',
        { ...COUNT, slots: 2, min: 1, max: 3 },
        'The priority class of the I/Os that `cmdprio_percentage` selects.',
        { since: 28 },
      ),
      option(
        'cmdprio',
        { ...COUNT, slots: 2, max: 7 },
        'The priority, within their class, of the I/Os that `cmdprio_percentage` selects.',
        { since: 28 },
      ),
      option(
        'cmdprio_hint',
        { ...COUNT, slots: 2, max: 1023 },
        'The priority hint of the I/Os that `cmdprio_percentage` selects.',
        { since: 36 },
      ),
      option(
        'cmdprio_bssplit',
        TEXT,
        'Like `cmdprio_percentage`, but with a percentage for each I/O size.',
        { since: 28 },
      ),
    ],
  ),
  ...of(
    [...URING, 'xnvme'],
    [
      option(
        'sqthread_poll',
        FLAG,
        'A kernel thread picks up the I/Os, which saves the system calls.',
      ),
      option('md_per_io_size', SMALL_SIZE, 'The size of each I/O’s separate metadata.', {
        since: 36,
      }),
      option('pi_act', BOOLEAN, 'The controller adds and strips the protection information.', {
        ...ON,
        since: 36,
      }),
      option('pi_chk', TEXT, 'Which of `GUARD`, `REFTAG` and `APPTAG` are checked.', { since: 36 }),
      option('apptag', COUNT, 'The application tag of the protection information.', { since: 36 }),
      option('apptag_mask', COUNT, 'The bits of `apptag` that are checked.', { since: 36 }),
    ],
  ),
  ...of(URING, [
    option(
      'fixedbufs',
      FLAG,
      'Registers the buffers with the kernel once instead of for each I/O.',
    ),
    option('registerfiles', FLAG, 'Registers the files with the kernel once.', { since: 16 }),
    option('sqthread_poll_cpu', COUNT, 'The processor for the thread of `sqthread_poll`.'),
    option('nonvectored', COUNT, 'With 1, uses the plain read and write commands.', { since: 18 }),
    option('force_async', COUNT, 'Hands one in this many I/Os straight to a kernel worker.', {
      since: 24,
    }),
    option('cmd_type', oneOf('nvme'), 'The kind of command that is passed through.', {
      initial: 'nvme',
      since: 31,
    }),
    option('write_mode', TEXT, 'The command for writes: `write`, `uncor`, `zeroes` or `verify`.', {
      since: 38,
    }),
    option('verify_mode', oneOf('read compare'), 'The command with which data is verified.', {
      initial: 'read',
      since: 38,
    }),
    option('deac', BOOLEAN, 'Deallocates the blocks that are zeroed.', { since: 39 }),
    option('readfua', BOOLEAN, 'Reads bypass the drive’s cache.', { since: 38 }),
    option('writefua', BOOLEAN, 'Writes bypass the drive’s cache.', { since: 38 }),
  ]),
  ...of(
    ['sg'],
    [
      option('readfua', BOOLEAN, 'Reads bypass the drive’s cache.', { since: 6 }),
      option('writefua', BOOLEAN, 'Writes bypass the drive’s cache.', { since: 6 }),
      option(
        'sg_write_mode',
        oneOf(
          'write write_and_verify write_same write_same_ndob write_stream verify_bytchk_00 verify_bytchk_01 verify_bytchk_11',
          { synonyms: { verify: 'write_and_verify', same: 'write_same' } },
        ),
        'The SCSI command for writes.',
        { initial: 'write', since: 7 },
      ),
      option('stream_id', COUNT, 'The stream for `write_stream`.', { since: 30 }),
    ],
  ),
  ...of(
    ['mmap'],
    [option('thp', COUNT, 'With 1, asks for transparent huge pages.', { since: 14 })],
  ),
  ...of(
    ['windowsaio'],
    [
      option('no_completion_thread', FLAG, 'Collects completions in the job’s own thread.', {
        since: 30,
      }),
    ],
  ),
  ...of(
    ['cpuio'],
    [
      option('cpuload', COUNT, 'The percentage of a processor to keep busy.', { examples: ['50'] }),
      option('cpuchunks', COUNT, 'The microseconds of each busy period.', { initial: '50000' }),
      option('cpumode', oneOf('noop qsort'), 'What the processor is kept busy with.', {
        initial: 'noop',
        since: 26,
      }),
      option('exit_on_io_done', BOOLEAN, 'Ends when the jobs that do I/O have ended.'),
    ],
  ),
  ...of(
    ['exec'],
    [
      option('program', COMMAND, 'The program to run.', { effects: 'listed' }),
      option(
        'arguments',
        COMMAND,
        'The arguments of `program`. `%r` is the runtime in seconds, and `%n` is the job’s name.',
        { effects: 'listed' },
      ),
      option(
        'grace_time',
        COUNT,
        'The seconds between asking the program to end and killing it.',
        ON,
      ),
      option(
        'std_redirect',
        BOOLEAN,
        'Saves the program’s output in `NAME.stdout` and `NAME.stderr`.',
        {
          ...ON,
          effects: 'listed',
        },
      ),
    ],
  ),
  ...of(
    ['net', 'netsplice', 'rdma', 'libhdfs'],
    [
      option('hostname', TEXT, 'The host to connect to.'),
      option('port', PORT, 'The port to connect to, or to listen on.'),
    ],
  ),
  ...of(
    ['net', 'netsplice'],
    [
      option(
        'protocol proto',
        oneOf('tcp tcpv6 udp udpv6 unix vsock', { since: { vsock: 37 } }),
        'The kind of connection.',
        { initial: 'tcp' },
      ),
      option('listen', FLAG, 'Waits for a connection instead of making one.'),
      option('nodelay', BOOLEAN, 'Sends small TCP packets at once.'),
      option('pingpong', FLAG, 'The receiver sends each block back.'),
      option('interface', TEXT, 'The address of the interface for multicast.'),
      option('ttl', COUNT, 'How many hops a multicast packet may take.', ON),
      option('window_size', SMALL_SIZE, 'The size of the socket’s buffers.'),
      option('mss', SMALL_SIZE, 'The largest TCP segment.'),
    ],
  ),
  ...of(
    ['rdma'],
    [
      option('verb proto', oneOf('write read send recv'), 'The RDMA operation.', {
        initial: 'write',
      }),
      option('bindname', TEXT, 'The local address to use.', { since: 3 }),
    ],
  ),
  ...of(['rbd', 'rados', 'dfs'], [option('pool', TEXT, 'The pool that holds the data.')]),
  ...of(
    ['rbd', 'rados'],
    [
      option('clustername', TEXT, 'The name of the Ceph cluster.'),
      option('clientname', TEXT, 'The Ceph user.'),
      option('busy_poll', BOOLEAN, 'Polls for completions instead of sleeping.'),
    ],
  ),
  ...of(
    ['rbd'],
    [
      option('rbdname', TEXT, 'The name of the image.'),
      option('rbd_encryption_format', TEXT, 'How the image is encrypted.', { since: 42 }),
      option('rbd_encryption_passphrase', TEXT, 'The passphrase of the image.', {
        since: 42,
        ...SECRET,
      }),
    ],
  ),
  ...of(
    ['rados'],
    [
      option('conf', PATH, 'Ceph’s configuration file.', { since: 31 }),
      option('touch_objects', BOOLEAN, 'Creates all objects before the job starts.', {
        ...ON,
        since: 27,
      }),
    ],
  ),
  ...of(['nbd'], [option('uri', TEXT, 'The address of the export, as in `nbd://host/name`.')]),
  ...of(['nfs'], [option('nfs_url', TEXT, 'The address of the export, as in `nfs://host/path`.')]),
  ...of(['libiscsi'], [option('initiator', TEXT, 'The initiator’s iSCSI name.')]),
  ...of(
    ['gfapi', 'gfapi_async'],
    [
      option('volume', TEXT, 'The name of the volume.'),
      option('brick', TEXT, 'The server to connect to.'),
      option('single-instance', BOOLEAN, 'The jobs share one connection.', { since: 8 }),
    ],
  ),
  ...of(
    ['http'],
    [
      option('http_host', TEXT, 'The server to connect to.', { initial: 'localhost' }),
      option(
        'https',
        oneOf({ off: 'plain HTTP', on: 'TLS', insecure: 'TLS, with any certificate' }),
        'Whether the connection is encrypted.',
        { initial: 'off' },
      ),
      option('http_mode', oneOf('webdav s3 swift'), 'The protocol of the object store.', {
        initial: 'webdav',
      }),
      option('http_user', TEXT, 'The user to log in as.'),
      option('http_pass', TEXT, 'The password of `http_user`.', SECRET),
      option('http_s3_keyid', TEXT, 'The identifier of the S3 key.', { isReporting: true }),
      option('http_s3_key', TEXT, 'The secret S3 key.', SECRET),
      option('http_s3_security_token', TEXT, 'The token of a temporary S3 key.', {
        since: 41,
        ...SECRET,
      }),
      option('http_s3_region', TEXT, 'The S3 region.', { initial: 'us-east-1' }),
      option('http_s3_storage_class', TEXT, 'The storage class of new objects.', {
        initial: 'STANDARD',
        since: 32,
      }),
      option('http_s3_sse_customer_key', TEXT, 'The key with which the server encrypts objects.', {
        since: 32,
        ...SECRET,
      }),
      option('http_s3_sse_customer_algorithm', TEXT, 'The cipher for `http_s3_sse_customer_key`.', {
        initial: 'AES256',
        since: 32,
      }),
      option('http_swift_auth_token', TEXT, 'The token for Swift.', SECRET),
      option(
        'http_object_mode',
        oneOf({ block: 'an object for each block', range: 'ranges of one object' }),
        'How blocks map to objects.',
        { initial: 'block', since: 41 },
      ),
      option('http_verbose', COUNT, 'How much of the traffic is printed: 0, 1 or 2.', {
        initial: '0',
      }),
    ],
  ),
  ...of(
    ['dfs'],
    [
      option('cont', TEXT, 'The DAOS container.'),
      option('chunk_size', SIZE, 'The size of a file’s chunks.'),
      option('object_class', TEXT, 'The DAOS class of new files.'),
      option('svcl', TEXT, 'The replicas of the pool’s service, for an old DAOS.'),
    ],
  ),
  ...of(
    ['libhdfs'],
    [
      option('namenode', TEXT, 'The host of the name node.'),
      option('hdfsdirectory', TEXT, 'The folder for the chunks.'),
      option('chunk_size chunck_size', SMALL_SIZE, 'The size of a file’s chunks.'),
      option('single_instance', BOOLEAN, 'The jobs share one connection.', ON),
      option('hdfs_use_direct', BOOLEAN, 'Reads without an extra copy.'),
    ],
  ),
  ...of(
    ['xnvme'],
    [
      option('xnvme_be', TEXT, 'xNVMe’s back end.'),
      option('xnvme_async', TEXT, 'xNVMe’s interface for asynchronous commands.'),
      option('xnvme_sync', TEXT, 'xNVMe’s interface for synchronous commands.'),
      option('xnvme_admin', TEXT, 'xNVMe’s interface for administrative commands.'),
      option('xnvme_mem', TEXT, 'xNVMe’s source of memory.', { since: 34 }),
      option('xnvme_dev_nsid', COUNT, 'The namespace, for a driver in user space.'),
      option('xnvme_dev_subnqn', TEXT, 'The subsystem, on a fabric.', { since: 34 }),
      option('xnvme_iovec', FLAG, 'Uses vectored commands.'),
    ],
  ),
  ...of(
    ['libblkio'],
    [
      option('libblkio_driver', TEXT, 'The driver to use.'),
      option('libblkio_path', TEXT, 'The device or socket that it opens.'),
      option('libblkio_pre_connect_props', TEXT, 'Properties to set before it connects.'),
      option('libblkio_pre_start_props', TEXT, 'Properties to set before it starts.'),
      option('libblkio_num_entries', { ...COUNT, min: 1 }, 'The size of an io_uring queue.'),
      option('libblkio_queue_size', { ...COUNT, min: 1 }, 'The size of a virtio queue.'),
      option('libblkio_vectored', FLAG, 'Uses vectored commands.'),
      option('libblkio_write_zeroes_on_trim', FLAG, 'Writes zeros instead of trims.'),
      option('libblkio_wait_mode', oneOf('block eventfd loop'), 'How it waits for completions.', {
        initial: 'block',
      }),
      option(
        'libblkio_force_enable_completion_eventfd',
        FLAG,
        'Signals completions even if nothing waits for them.',
      ),
    ],
  ),
  ...of(
    ['libcufile'],
    [
      option('gpu_dev_ids', TEXT, 'The GPUs that the clones use in turn.'),
      option(
        'cuda_io',
        oneOf({ cufile: 'directly', posix: 'through the host’s memory' }),
        'How data reaches the GPU.',
        { initial: 'cufile' },
      ),
    ],
  ),
  ...of(
    ['filestat', 'dirstat'],
    [
      option('stat_type', oneOf('stat lstat statx'), 'The system call that looks up a file.', {
        initial: 'stat',
      }),
    ],
  ),
  ...of(
    ['e4defrag'],
    [
      option('donorname', PATH, 'The file that provides the new blocks.'),
      option(
        'inplace',
        { ...COUNT, max: 1 },
        'With 1, allocates the donor file’s blocks for each I/O.',
      ),
    ],
  ),
  ...of(['mtd'], [option('skip_bad', BOOLEAN, 'Skips blocks that are marked as bad.')]),
];
