// The commands that BenchLens knows. Molpro has more, so a word that is not here proves nothing.

interface CommandInfo {
  readonly doc: string;
  /** It computes something, and so gets a column in Molpro's timing. */
  readonly isStep: boolean;
}

/** What each command or directive does. Blanks separate the names of one. */
type CommandDocs = Readonly<Record<string, string>>;

const STEPS: CommandDocs = {
  iotest:
    'Times sequential writes (SW), sequential reads (SR) and seeks (SL) in the scratch directory. Its arguments are not published, so BenchLens passes them on unchecked.',
  'blastest gatest mpptune': 'A test of the installation.',
  int: 'Computes the integrals. Molpro does this automatically when a method needs them.',
  lsint: 'Computes the spin-orbit integrals.',
  cpp: 'Adds core polarisation potentials.',
  'hf rhf': 'Spin-restricted Hartree-Fock.',
  uhf: 'Spin-unrestricted Hartree-Fock.',
  'ks rks': 'Spin-restricted Kohn-Sham. The functional follows, as in `ks,b3lyp`.',
  uks: 'Spin-unrestricted Kohn-Sham. The functional follows, as in `uks,b3lyp`.',
  dft: 'Evaluates a functional on an existing density.',
  'mp2 mp3 mp4': 'Møller-Plesset perturbation theory of that order.',
  'rmp2 ump2': 'Second-order perturbation theory for open shells.',
  'cisd rcisd ucisd': 'Configuration interaction with single and double excitations.',
  ccsd: 'Closed-shell coupled cluster with singles and doubles. `ccsd(t)` adds an estimate of the triples.',
  'rccsd uccsd': 'Open-shell coupled cluster, partly spin-restricted or unrestricted.',
  dcsd: 'Distinguishable cluster with singles and doubles.',
  bccd: 'Coupled cluster with doubles, on Brueckner orbitals.',
  'qci qcisd': 'Quadratic configuration interaction.',
  cepa: 'The coupled electron pair approximation.',
  fci: 'Full configuration interaction.',
  'lmp2 lmp3 lmp4 lcisd lccsd': 'The method of that name, with local correlation.',
  'multi mcscf casscf': 'Multiconfiguration self-consistent field.',
  casvb: 'Valence bond wavefunctions.',
  'ci mrci cic mrcic': 'Internally contracted multireference configuration interaction.',
  'acpf aqcc': 'Multireference configuration interaction, corrected for size consistency.',
  'rs2 rs2c caspt2': 'Second-order multireference perturbation theory.',
  rs3: 'Third-order multireference perturbation theory.',
  cipt2: 'A blend of multireference configuration interaction and perturbation theory.',
  nevpt2: 'Second-order n-electron valence state perturbation theory.',
  'mrcc cmrcc': 'Coupled cluster through a separate program.',
  sapt: 'Symmetry-adapted perturbation theory for the interaction of molecules.',
  acfd: 'Correlation energy from the adiabatic connection.',
  pop: 'Population analysis.',
  dma: 'Distributed multipole analysis.',
  ibba: 'Bonding analysis with intrinsic orbitals.',
  property: 'Expectation values of one-electron operators.',
  locali: 'Localises the orbitals.',
  merge: 'Combines and changes sets of orbitals.',
  matrop: 'Operations on matrices.',
  cube: 'Writes a density or orbitals on a grid to a file.',
  'forces force': 'The gradient of the energy.',
  optg: 'Optimises the geometry.',
  'minimize min': 'Minimises a variable by changing others.',
  hessian: 'The second derivatives of the energy.',
  'frequencies frequency freq': 'Harmonic vibrational frequencies.',
  ddr: 'Non-adiabatic couplings by finite differences.',
  extrapolate: 'Extrapolates the energy to a complete basis.',
  plugin: 'Runs another program.',
};

const OTHERS: CommandDocs = {
  memory: 'The memory of each process, in words of 8 bytes: `memory,500,m` is 4 GB.',
  file: 'Makes one of the numbered files permanent: `file,number,name[,status]`. File 1 holds the integrals, and file 2 the wavefunctions.',
  include: "Reads cards from a file in the launch directory, or else from Molpro's library.",
  'geometry geom zmat':
    'The atoms, as a Z-matrix or in XYZ form: `geometry={…}` or `geometry=file`.',
  basis: 'The basis set: `basis=name`, or a block `basis={…}`.',
  symmetry: 'The symmetry elements to use, or `nosym`.',
  nosym: 'Uses no symmetry.',
  orient: 'How the molecule is turned and centred.',
  noorient: 'Keeps the coordinates as they are given.',
  'angstrom bohr': 'The unit of length in the geometry.',
  'cartesian spherical': 'The kind of basis functions.',
  dummy: 'Removes the charge from some atoms, and keeps their basis functions.',
  mass: 'Sets the masses of atoms.',
  lattice: 'Adds point charges.',
  'dip quad field': 'Adds a finite field.',
  'gprint nogprint': 'Turns printing on or off for all commands. `cpu` and `io` add timing detail.',
  gthresh: 'Sets thresholds for all commands.',
  gdirect: 'Computes integrals when they are needed, instead of keeping them on the disk.',
  gexpec: 'Asks all commands for these expectation values.',
  gparam: 'Sets expert parameters, among them those of the I/O buffers.',
  parallel: 'Options for parallel runs.',
  put: 'Writes the geometry or the orbitals to a file, in a format such as `molden` or `xyz`.',
  punch: 'Names a file for a summary of the results.',
  restart: 'Says which records of the permanent files are used again.',
  status: 'Checks whether earlier steps succeeded.',
  text: 'Prints the rest of the line.',
  set: 'Gives variables a value, also system ones such as `charge` and `spin`.',
  'clear clearall': 'Removes variables.',
  getvar: 'Reads variables from a permanent file.',
  show: 'Prints variables.',
  table: 'Prints variables as the columns of a table.',
  data: 'Copies, renames or lists records.',
  'delete erase': 'Removes records or files.',
  echo: 'Prints the cards of procedures as they are used.',
  run: 'Runs a standard calculation that is given on one line.',
  system: 'Runs a shell command.',
  help: "Prints Molpro's own help.",
  do: 'A loop, up to `enddo`: `do i=first,last[,step]`.',
  enddo: 'Ends a loop.',
  if: 'A condition: `if (a.lt.b) then` up to `endif`, or `if (a.lt.b) card` on one line.',
  'else elseif': 'Another branch of a condition.',
  endif: 'Ends a condition.',
  proc: 'Defines a procedure, up to `endproc`. Its name then serves as a command.',
  endproc: 'Ends a procedure.',
  goto: 'Continues at a label.',
  label: 'A place for `goto`.',
  'exit stop': 'Ends the job, also from inside a loop or a condition.',
};

export const COMMANDS: ReadonlyMap<string, CommandInfo> = new Map<string, CommandInfo>([
  ...byName(STEPS).map(([name, doc]) => [name, { doc, isStep: true }] as const),
  ...byName(OTHERS).map(([name, doc]) => [name, { doc, isStep: false }] as const),
]);

const PREFIXES = /^(?:(?:df|ldf|pno|eom)-)+/;
const SUFFIXES = /(?:[([].*|-t|-[fr]12.*|\+)$/;

const DIRECTIVE_DOCS: CommandDocs = {
  wf: 'The wavefunction: `wf,electrons,symmetry,spin`, where spin is 2S.',
  occ: 'The number of occupied orbitals in each symmetry.',
  closed: 'The number of doubly occupied orbitals in each symmetry.',
  core: 'The number of orbitals in each symmetry that are not correlated.',
  frozen: 'The number of orbitals in each symmetry that are not optimised.',
  open: 'The singly occupied orbitals.',
  state: 'The number of states for the preceding `wf` card.',
  weight: 'The weights of the states in the average.',
  dynw: 'Weights the states by their energies.',
  'maxit maxiter': 'The maximum number of iterations.',
  accuracy: 'The thresholds of convergence.',
  shift: 'Level shifts that help convergence.',
  start: 'Where the first orbitals come from.',
  rotate: 'Mixes or swaps two orbitals.',
  'orbital orbit orb': 'The record that holds the orbitals.',
  orbprint: 'Prints the orbitals, with this many virtual ones.',
  save: 'Where the result is kept: a record such as `2100.2`, or for a table a file.',
  natorb: 'Computes natural orbitals.',
  dm: 'Keeps the density matrix.',
  'expec expec2': 'Expectation values to compute.',
  config: 'Uses configuration state functions instead of determinants.',
  pspace: 'The configurations that are treated exactly in each iteration.',
  'restrict select con': 'Chooses the configurations.',
  noexc: 'Makes no excitations from the reference.',
  iterations: 'Says what each iteration of MULTI does.',
  cpmcscf: 'Solves the response equations that a gradient or a coupling needs.',
  samc: 'The record with the response for a state-averaged gradient.',
  conical: 'Keeps data for the search for a conical intersection.',
  hlsmat: 'Builds and diagonalises the spin-orbit matrix.',
  eom: 'Excited states by the equation-of-motion method.',
  polarizability: 'Computes dipole polarisabilities.',
  disp: 'Adds a dispersion correction.',
  thermo: 'Computes thermodynamic properties.',
  'active inactive': 'The coordinates that are optimised, or held fixed.',
  method: 'The algorithm of the optimisation.',
  'print noprint': 'What is printed.',
  thresh: 'Sets thresholds.',
  option: 'Sets options of the command.',
  local: 'Options for local correlation.',
  dfit: 'Options for density fitting.',
  direct: 'Options for integral-direct work.',
  explicit: 'Options for explicit correlation.',
  grid: 'The grid for numerical integration.',
  title: 'The title of a table.',
  'heading head': 'The column headings of a table.',
  'sort digits format': 'How a table is laid out.',
  end: 'Ends a block.',
};

export const DIRECTIVES: ReadonlyMap<string, string> = new Map(byName(DIRECTIVE_DOCS));

/** Also for a composed name, such as `df-ccsd(t)-f12`. */
export function findCommand(word: string): CommandInfo | undefined {
  const bare = word.replace(PREFIXES, '').replace(SUFFIXES, '');
  const isLocal = word.includes('pno-') && bare.startsWith('l');
  return COMMANDS.get(bare) ?? (isLocal ? COMMANDS.get(bare.slice(1)) : undefined);
}

/** Directives count, since the braces around a command may be left out. */
export function isKnownWord(word: string): boolean {
  return findCommand(word) !== undefined || DIRECTIVES.has(word.replace(/_.*/, ''));
}

function byName(table: CommandDocs): [name: string, doc: string][] {
  return Object.entries(table).flatMap(([names, doc]) =>
    names.split(' ').map((name): [string, string] => [name, doc]),
  );
}
