// Small outputs in the shape of each tool's, with figures of our own.

export const winsat = ({ write = '97.07', drive = 'e' } = {}) => `C:\\>winsat disk -drive ${drive}
Windows System Assessment Tool
> Running: Feature Enumeration ''
> Run Time 00:00:00.00
> Running: Storage Assessment '-drive ${drive} -ran -read'
> Run Time 00:00:00.50
> Running: Storage Assessment '-drive ${drive} -seq -write'
> Run Time 00:00:02.25
> Running: Storage Assessment '-drive ${drive} -flush -seq'
> Run Time 00:00:00.40
> Running: Storage Assessment '-drive ${drive} -flush -ran'
> Run Time 00:00:00.45
> Dshow Video Encode Time                      0.00000 s
> Disk  Random 16.0 Read                       250.00 MB/s          8.0
> Responsiveness: Average IO Rate              1.250 ms/IO          7.5
> Disk  Sequential 64.0 Write                  ${write} MB/s          6.5
> Average Read Time with Sequential Writes     0.200 ms          8.6
> Latency: 95th Percentile                     0.500 ms          8.7
> Latency: Maximum                             4.000 ms          8.6
> Average Read Time with Random Writes         0.250 ms          8.8
> Total Run Time 00:00:03.90
`;

/** Load, achieved operations, latency, and whether it is invalid. Each unit of load asks for 100. */
export const LOADS = [
  [10, 1000, 1],
  [20, 2000, 2],
  [40, 4000, 5],
  [50, 4900, 30, true],
];

export const sfssum = (loads = LOADS, workload = 'VDI') =>
  [
    '  Business    Requested     Achieved     Avg Lat       Total          Read        Write   Run    #    Cl   Avg File',
    '    Metric      Op Rate      Op Rate        (ms)        KBps          KBps         KBps   Sec   Cl  Proc    Size KB',
    ...loads.map(
      ([load, ops, ms, isInvalid]) =>
        `   ${load}   ${load * 100}.00   ${ops}.000   ${ms.toFixed(3)}   ${load * 1024}.000   512.000   512.000   300   2   5   16   400   800   800   900   ${workload} ${isInvalid ? 'INVALID_RUN' : ''}`,
    ),
    '',
  ].join('\n');

export const sfssumXml = (
  loads = LOADS,
  workload = 'VDI',
) => `<?xml version="1.0" encoding="utf-8"?>
<summary id="1">
${loads
  .map(
    ([load, ops, ms, isInvalid]) => `  <run time="1600000000.5" fingerprint="f" version="1">
    <business_metric>${load}</business_metric>
    <metric name="op rate" units="ops/s">${load * 100}.00</metric>
    <metric name="achieved rate" units="ops/s">${ops}.000</metric>
    <metric name="average latency" units="milliseconds">${ms}</metric>
    <metric name="overall throughput" units="KB/s">${load * 1024}.000</metric>
    <metric name="run time" units="seconds">300</metric>
    <metric name="clients">2.0</metric>
    <benchmark name="${workload}"/>
    ${isInvalid ? '<valid_run>INVALID_RUN</valid_run>' : '<valid_run/>'}
  </run>`,
  )
  .join('\n')}
</summary>
`;

export const specReport = (release = 'SPECstorage(TM) Solution 2020') => `Example Filer
${release}_swbuild = 40 Builds (Overall Response Time = 2.83 msec)
Performance
===========
  Business      Average
   Metric       Latency       Builds       Builds
  (Builds)       (msec)       Ops/Sec      MB/Sec
------------ ------------ ------------ ------------
     10           1.0         1000          128
     20           2.0         2000          256
     40           5.0         4000          512
===========
License Number 424242
`;

const summary = (cpu, wall) => `
     JOB TIME SUMMARY
       USER TIME (SEC)      =   1.0000
       TOTAL CPU TIME (SEC) =   ${cpu}
       WALLCLOCK TIME (SEC) =${String(wall).padStart(11)}
`;

const PAGE = '1\n\n   Abaqus 2023                  Date 05-Feb-2024   Time 23:50:00\n';

export const abaqusDat = ({ wall = 1504, needs = 30_000, variables = 900_000 } = {}) => `${PAGE}
          NUMBER OF ELEMENTS IS                               250000
          TOTAL NUMBER OF VARIABLES IN THE MODEL              ${variables}
                              END OF USER INPUT PROCESSING
${summary('8.5000', 9)}
                   M E M O R Y   E S T I M A T E
 PROCESS      FLOATING PT       MINIMUM MEMORY        MEMORY TO
             PER ITERATION           (MB)               (MB)
     1          5.39E+012             100                ${needs / 2}
     2          5.39E+012             100                ${needs / 2}
 NOTE:
          THE ANALYSIS HAS BEEN COMPLETED
${summary('2.40000E+003', wall)}`;

export const abaqusMsg = `${PAGE}
 \t1 HOST:        2 MPI RANKS x 4 THREADS
 \tNUMBER OF EQUATIONS:     900000
       ELAPSED WALLCLOCK TIME (SEC) =         77
          THE ANALYSIS HAS BEEN COMPLETED
${summary('2400.0', 1504)}`;

export const abaqusLog = (
  start = '05.02.2024 23:49:50',
  end = '06.02.2024 00:15:10',
) => `Abaqus JOB bracket
Abaqus 2023
Abaqus/Standard checked out 5 tokens from Flexnet server secret-host.example.
Begin Analysis Input File Processor
${start}
Run pre.exe
Begin Abaqus/Standard Analysis
${end}
End Abaqus/Standard Analysis
Abaqus JOB bracket COMPLETED
`;

export const abaqusCom = `from driverConstants import *
options = {
    'cpus':8,
    'license_server':'27000@secret-host',
    'memory':'16 gb',
}
`;

export const ansys = ({
  elapsed = 523,
  cores = 4,
  memory = 24,
  equations = 2_000_000,
  job = 'file',
  mode = 'out-of-core',
  messages = '',
  errors = 0,
} = {}) => ` |   W E L C O M E   T O   T H E   A N S Y S (R)  P R O G R A M     |
 RELEASE= 2022 R2              BUILD= 22.2
 CURRENT JOBNAME=${job}  10:00:00  JAN 02, 2023 CP=      0.100
  Number of equations =     ${equations},    Maximum wavefront =     90

 *** NOTE ***                            CP =       1.000   TIME= 10:00:05
 The Sparse Matrix Solver is currently running in the
 ${mode} memory mode.  It differs from the
 in-core memory mode.
${messages}
 NUMBER OF ERROR   MESSAGES ENCOUNTERED=          ${errors}
+--------------------- M A P D L   S T A T I S T I C S ------------------------+
Total number of cores available         :   16
Total number of cores requested         :    ${cores} (Shared Memory Parallel)
Elapsed time spent computing solution             :      300.0 seconds
Equation solver effective I/O rate                :        9.9 GB/sec
Maximum total memory used                         :     2048.0 MB
Total physical memory available                   :         ${memory} GB
Total amount of I/O written to disk               :       10.0 GB
Total amount of I/O read from disk                :       30.0 GB
 |                          ANSYS RUN COMPLETED                    |
 |        CP Time      (sec) =        900.500       Time  =  10:08:43        |
 |        Elapsed Time (sec) =        ${elapsed}.000       Date  =  01/02/2023      |
`;

export const nastranF04 = ` Intel    Xeon (node1)   Linux 5.4     i8 V2021.3.0  SEP 10, 2021       MAR  2, 2022
 Day_Time  Elapsed     I/O_Mb      Del_Mb     CPU_Sec    Del_CPU    Subroutine
 10:00:10     0:00        0.0         0.0        -0.0       -0.0    SEMTRN   BGN
    /scratch/wing.T12_34.SCRATCH           SCRATCH          SCRATCH      NEW
        TOTAL MSC NASTRAN MEMORY LIMIT =        8192  MB
 12:05:40   125:30   409600.0         0.0      3000.5        0.0    SEMODES1234     EXIT    BEGN
    (WORDS)       DAY_TIME     NAME      MODULE                 (MB)   DAY_TIME      NAME         MODULE
     1000000000   11:00:00    SEKRRS     80  DCMP         102400.000   12:00:00    SEMODES  1234  EXIT
             (BLOCKS)    (WORDS)   (BLOCKS)      %                (BLOCKS)       (MB)   (BLOCKS)          (MB)             (MB)
                                                                    TOTAL:      204800.000
`;

export const nastranLog = `MSC Nastran V2021.3 (Intel Linux 5.4) Control File:
$ smp=2
JID='/home/me/wing.dat'
MEM=1gw
AUTH='27500@secret-host'
NPROC=64
Cmd Line: nastran wing.dat smp=4 auth=27500@secret-host
 Physical memory:  16384 MB
 Bytes per word:   8
MSC Nastran started  Wed Mar  2 10:00:00 CET 2022
  CEID:          secret-ceid
  * *        secret-ceid        * *
 10:00:09  Acquired 1 license for MSC Nastran from license server on host secret-host
 12:05:40  NSEXIT: EXIT(0)
Real:     7538.250 seconds ( 2:05:38.250)
User:     2900.250 seconds ( 0:48:20.250)
Sys:       200.500 seconds ( 0:03:20.500)
MSC Nastran finished Wed Mar  2 12:05:42 CET 2022
`;

/** 1,000 I/Os of 4 KiB a second, of which 98% take `ms` and the rest a hundred times as long. */
export function fioDirection({ ms = 1, seconds = 10, hasBins = false } = {}) {
  const [ios, ns] = [1000 * seconds, ms * 1e6];
  const percentile = { '50.000000': ns, '99.000000': 100 * ns };
  const bins = hasBins ? { [ns]: ios * 0.98, [100 * ns]: ios * 0.02 } : undefined;
  const times = { mean: 2.98 * ns, max: 100 * ns };
  return {
    io_bytes: ios * 4096,
    io_kbytes: ios * 4,
    iops: 1000,
    runtime: seconds * 1000,
    total_ios: ios,
    clat_ns: { ...times, percentile, bins },
    lat_ns: times,
  };
}

export function fioJob(jobname, options, rest = {}) {
  const own = { 'job options': options, read: fioDirection() };
  return { jobname, groupid: 0, error: 0, elapsed: 11, ...own, ...rest };
}

export function fio(jobs = [fioJob('a', { rw: 'randread' })], rest = {}) {
  const global = { direct: '1', ioengine: 'libaio', iodepth: '8', runtime: '10' };
  const top = { 'fio version': 'fio-3.33', timestamp_ms: 1.7e12, 'global options': global };
  return `${JSON.stringify({ ...top, jobs, ...rest }, undefined, 2)}\n`;
}

export const fioText =
  () => `db: (g=0): rw=randread, bs=(R) 8192B-8192B, (W) 8192B-8192B, (T) 8192B-8192B, ioengine=libaio, iodepth=8
fio-3.33
Starting 1 process

db: (groupid=0, jobs=1): err= 0: pid=41: Tue Mar  5 09:00:10 2024
  read: IOPS=12.3k, BW=96.4MiB/s (101MB/s)(964MiB/10000msec)
    clat (usec): min=80, max=11990, avg=640.00, stdev=90.00
     lat (usec): min=85, max=12000, avg=645.00, stdev=91.00
    clat percentiles (usec):
     |  1.00th=[  100], 50.00th=[  600],
     | 99.00th=[ 2100]
  lat (usec)   : 100=1.00%, 750=80.00%
     issued rwts: total=123450,0,0,0 short=0,0,0,0 dropped=0,0,0,0
     latency   : target=0, window=0, percentile=100.00%, depth=8

Run status group 0 (all jobs):
`;

export const TEXTS = {
  'winsat.txt': winsat(),
  'sfssum.txt': sfssum(),
  'sfssum.xml': sfssumXml(),
  'report.txt': specReport(),
  'bracket.dat': abaqusDat(),
  'bracket.msg': abaqusMsg,
  'bracket.log': abaqusLog(),
  'solve.out': ansys(),
  'wing.f04': nastranF04,
  'wing.log': nastranLog,
  'fio.json': fio(),
};
