// Real VS Code where its desktop build cannot be had: code-server on loopback, shown in Chromium.
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';

// Later versions ignore the request to run an extension's tests.
const VERSION = '4.114.0';
const HOME =
  process.env.BENCHLENS_CODE_SERVER ??
  join(homedir(), '.cache', 'benchlens', `code-server-${VERSION}`);
const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export const codeServer = {
  isThere: existsSync(join(HOME, 'bin', 'node')) && CHROMIUM !== undefined,
  what: 'code-server and Chromium',
  install: `sudo apt-get install chromium && micromamba create -y -p ${HOME} -c conda-forge code-server=${VERSION}`,
};

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  'npm.fetchOnlinePackageInfo': false,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'update.mode': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.editor.enablePreview': false,
  'workbench.enableExperiments': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.settings.enableNaturalLanguageSearch': false,
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
};

/** Starts an editor whose settings and extensions are in `profile`. Its page is still blank. */
export async function startCodeServer({ profile, env = {}, vsix, asksForTrust = false }) {
  mkdirSync(join(profile, 'data', 'User'), { recursive: true });
  writeFileSync(join(profile, 'config.yaml'), 'auth: none\n');
  writeFileSync(join(profile, 'data', 'User', 'settings.json'), JSON.stringify(SETTINGS));
  const call = (parameters, options) =>
    execa(
      join(HOME, 'bin', 'node'),
      [
        join(HOME, 'share', 'code-server', 'out', 'node', 'entry.js'),
        `--config=${join(profile, 'config.yaml')}`,
        `--user-data-dir=${join(profile, 'data')}`,
        `--extensions-dir=${join(profile, 'extensions')}`,
        ...parameters,
      ],
      {
        env: {
          EXTENSIONS_GALLERY: '{}',
          // Otherwise extensions get a login shell's environment, with another PATH.
          VSCODE_CLI: '1',
          XDG_DATA_HOME: join(profile, 'xdg'),
          PORT: undefined,
          VSCODE_IPC_HOOK_CLI: undefined,
          ...env,
        },
        ...options,
      },
    );

  if (vsix) await call(['--install-extension', vsix]);
  const server = call(
    [
      '--bind-addr=127.0.0.1:0',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
      '--disable-getting-started-override',
      '--ignore-last-opened',
      ...(asksForTrust ? [] : ['--disable-workspace-trust']),
    ],
    { detached: true, reject: false },
  );
  const [address, browser] = await Promise.all([addressOf(server), startBrowser()]);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.setDefaultTimeout(60_000);
  const stop = async () => {
    await browser.close();
    const ended = once(server, 'exit');
    process.kill(-Number(server.pid), 'SIGKILL');
    await ended;
  };
  return { page, address, stop };
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    let said = '';
    server.stdout.on('data', (chunk) => {
      said += chunk;
      const address = /HTTP server listening on http:\/\/([\d.]+:\d+)/.exec(said)?.[1];
      if (address) resolve(address);
    });
    server.on('exit', () => reject(new Error(`code-server ended before it listened:\n${said}`)));
  });
}

function startBrowser() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
