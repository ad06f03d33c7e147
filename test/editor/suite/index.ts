import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

export async function run() {
  const mocha = new Mocha({ timeout: 60_000, reporter: 'min' });
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  await import('./extension');
  const report = { passes: [], failures: [] };
  await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on('pass', (test) => report.passes.push(test.title))
      .on('fail', (test, error) => report.failures.push(`${test.title}: ${error.stack}`)),
  );
  writeFileSync(process.env.BENCHLENS_TEST_REPORT, JSON.stringify(report));
}
