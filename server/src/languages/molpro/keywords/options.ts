// What may follow a card's word. `iotest` has no entry, since its arguments are not published.

export const MEMORY_NAMES = words('stack ga total ga_prealloc');
export const FILE_STATUSES = words('unknown old new erase scratch delete');

const PRINTS = words(
  'basis distance angles orbital orben civector pairs cs cp ref pspace micro cpu io variable',
);

const THRESHOLDS = withEquals(
  'zero oneint twoint prefac locali eorder energy gradient step orbital civec coeff printci punchci symtol gradtol throvl thrdlov throrth thrprint',
);

const SCF = withEquals('maxit energy orbprint');
const KOHN_SHAM = [...words('b3lyp pbe pbe0 b-lyp bp86'), ...SCF];

/** An option that ends in `=` takes a value. */
export const OPTIONS: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    memory: [...words('m g k'), ...MEMORY_NAMES.map((name) => `${name}=`)],
    file: FILE_STATUSES,
    gprint: PRINTS,
    nogprint: PRINTS,
    gthresh: THRESHOLDS,
    thresh: THRESHOLDS,
    gparam: ['nobuff', ...withEquals('lseg ltrack lenbuf')],
    basis: words('cc-pVDZ cc-pVTZ cc-pVQZ aug-cc-pVDZ aug-cc-pVTZ cc-pVTZ-F12 sto-3g 6-31g*'),
    symmetry: words('nosym x y z xy xz yz xyz'),
    orient: words('noorient mass charge'),
    set: withEquals('charge spin nelec symmetry state'),
    wf: withEquals('nelec sym spin charge'),
    put: words('molden xyz xml'),
    hf: SCF,
    rhf: SCF,
    uhf: SCF,
    ks: KOHN_SHAM,
    rks: KOHN_SHAM,
    uks: KOHN_SHAM,
    rs2: withEquals('shift mix root'),
    optg: withEquals('maxit gradient root procedure startcmd savexyz'),
  }),
);

function words(text: string): readonly string[] {
  return text.split(' ');
}

function withEquals(text: string): readonly string[] {
  return words(text).map((name) => `${name}=`);
}
