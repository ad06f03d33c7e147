import type { Probe } from '#run/targets/target';
import type { Engine } from '../engine';

/** A plan follows the rules of this version and the later ones. */
const OLDEST = '5.04.05';
/** Before this version, Vdbench takes Java 10 to 19 for older than Java 7. */
const FIRST_FOR_ANY_JAVA = '5.04.07';

const JAVA_REMEDY = 'or name its program as "java" in benchlens.json.';

export const availability: Engine['availability'] = ({ programs: { vdbench, java } }: Probe) => {
  if (!vdbench) {
    return {
      problem:
        'The target has no Vdbench. Download it from Oracle, and put its vdbench script on the PATH, or name that as "vdbench" in benchlens.json.',
    };
  }
  if (java?.version === undefined) {
    const found = java ? `${java.path} does not tell its version` : 'the target has none';
    return { problem: `Vdbench needs Java, and ${found}. Install Java 8 or later, ${JAVA_REMEDY}` };
  }
  const { version, path, complaint = '' } = vdbench;
  if (version === undefined) {
    const [first = 'nothing'] = complaint.split('\n').filter((line) => line.trim() !== '');
    return {
      problem: `${path} does not start with Java ${java.version}. It says: ${first.trim()}. It needs bash, and its whole folder at a path without blanks.`,
    };
  }
  if (version < OLDEST) {
    return { problem: `Vdbench ${version} is too old. Install ${OLDEST} or later.` };
  }
  const [major = 0, minor = 0] = java.version.split('.').map((part) => Number.parseInt(part));
  const release = major === 1 ? minor : major;
  const isMisjudged = version < FIRST_FOR_ANY_JAVA && release >= 10 && release <= 19;
  if (release >= 7 && !isMisjudged) return { version };
  return {
    problem: `Vdbench ${version} does not run on Java ${java.version}. Install Java 8, ${JAVA_REMEDY}`,
  };
};
