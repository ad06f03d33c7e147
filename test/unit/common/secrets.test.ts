import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hideSecrets, isSecretName, Secrets } from '#common/secrets';
import { fingerprint } from '#common/plan';
import { hideInParameters, findSecrets } from '#common/plan/secrets';
import { adapter as molpro } from '#server/languages/molpro';
import { analyse } from '#server/languages/vdbench/analyse';
import { buildPlan } from '#server/languages/vdbench/planning/plan';
import { getCompletions } from '#server/languages/vdbench/features/completion/completion';
import { getHover } from '#server/languages/vdbench/features/hover/hover';
import { getOutline } from '#server/languages/vdbench/features/structure';

const files = {
  read: () => ({ cause: 'missing', reason: '' }),
  exists: () => false,
  list: () => [],
};
const source = (text) => ({ path: '/p', text, encoding: 'utf-8' as const });
const analysed = (text, variables = {}) => analyse(source(text), { files, variables });
const profile = (rd) =>
  `sd=s,lun=/d/1234,size=1g\nwd=w,sd=s,xfersize=4k\nrd=r,wd=w,iorate=1234,${rd}\n`;
const planned = (rd, variables = {}) => buildPlan(analysed(profile(rd), variables)).plan;

describe('A name', () => {
  it.each(
    `password PASSWD db_pwd pw secret token access_token accessToken api_key apiKey APIKEY
    credentials private_key AWS_SECRET_ACCESS_KEY PGPASSWORD password2 password_prod http_pass
    X-Auth-Key license_server passphrase`.split(/\s+/),
  )('such as %s is that of a secret', (name) => expect(isSecretName(name)).toBe(true));

  it.each(
    `passes bypass compass tokens_per_sec token_count password_file no-password key keys monkey
    author pw91 secretary X-Auth-User size`.split(/\s+/),
  )('such as %s is harmless', (name) => expect(isSecretName(name)).toBe(false));
});

describe('A secret is known by its form', () => {
  it.each([
    'login --password § --fast',
    'login --password=§ --fast',
    "login -token '§' now",
    'startcmd=("login --api-key §",cons),elapsed=5',
    'curl -H "Authorization: Bearer §" url',
    "curl -H 'X-Auth-Key: §' url",
    'curl -s -u bob:§ url',
    'curl --user "bob:§" url',
    'get https://bob:§@nas/x',
    'get https://nas/x?access_token=§&size=4',
    'mount -o user=bob,password=§,vers=3',
    'PGPASSWORD=§ psql; sync',
    '{"apiKey": "§", "size": 4}',
    '# login password: §',
    'sshpass -p § ssh nas',
    'ipmitool -H bmc -P § power on',
    'iscsiadm -n node.session.auth.password -v §',
    'fsd=f,cloud=(http://nas/auth,bob,§),files=2',
    'cloud=("http://a-b/c",\n  bob,\n  "§")',
    'auth_token: §',
  ])('in %j', (form) => {
    for (const secret of ['Xy7-Zq_9.w', '1234', 'pä$$w0rd'])
      expect(hideSecrets(form.split('§').join(secret))).toBe(form.replace('§', '[left out]'));
  });

  it.each([
    'passes=3,bypass=yes,tokens_per_sec=100,pass=2',
    'mount -o auth=krb5 --token off',
    '* First pass: fill the disk',
    'login --password $password --token-file /etc/t',
    'login --password $(cat /etc/pw)',
    'cloud=(url,$user,$pw)',
    'ssh -o PasswordAuthentication=no -p 22 bob@nas',
    'docker run -u 1000:1000 image',
    ' PW91 = -1.234  PW = 0.5',
  ])('and not in %j', (text) => expect(hideSecrets(text)).toBe(text));

  it('in a text of any size', () => {
    for (const unit of [
      'password=',
      'curl -u ',
      'cloud=(a,',
      'token: ',
      '://a:',
      '--pw "',
      'cmd="',
    ])
      expect(new Secrets(['1234']).hide(unit.repeat(20_000)).length).toBeGreaterThan(0);
  });
});

describe('A known value', () => {
  it("is hidden in Vdbench's own spelling, and where a message cuts it short", () => {
    const secrets = new Secrets(['Hunter-2,b=c d']);
    expect(secrets.hide('keyw: x=echo[Hunter}2^b{c[d')).toBe('keyw: x=echo[[left out]');
    expect(secrets.hide('It said Hunter-2,…')).toBe('It said [left out]…');
  });

  it('that could be a figure is hidden only in a command and its output', () => {
    const secrets = new Secrets(['1234', '4k']);
    const figures = '12:00:01.001  1  1234  4.82\nStarting RD=r; I/O rate: 1234; xfersize=4k\n';
    expect(secrets.hide(`${figures}Cmd: 4k -p1234 91234\nstartcmd=go 4k,xfersize=4k`)).toBe(
      `${figures}Cmd: [left out] -p[left out] 91234\nstartcmd=go [left out],xfersize=4k`,
    );
  });
});

describe('A plan', () => {
  const rd = 'startcmd="login $password --fast",endcmd="bye --key-of $password"';

  it('has the same runs and commands whatever the secret is, and gives it to the engine', () => {
    const usual = planned(rd, { password: 'Other9secret' });
    const any = fc.stringMatching(/^[A-Z0-9][\w.+%@/-]{0,20}$/);
    const secrets = fc.oneof(fc.constantFrom('1234', '4k', '1', 'w', 'password', 'max'), any);
    fc.assert(
      fc.property(secrets, (password) => {
        const plan = planned(rd, { password });
        expect(plan.runs).toEqual(usual.runs);
        expect(plan.commands).toEqual(usual.commands);
        const [{ parameters, fingerprint: expected }] = plan.runs;
        const stored = hideInParameters(parameters, findSecrets(plan));
        expect(fingerprint(hideInParameters(stored, new Secrets()))).toBe(expected);
        expect(JSON.stringify(plan.definitions)).toContain(password.replaceAll('-', '}'));
      }),
      { seed: 13, numRuns: 200 },
    );
  });

  it('tells apart two commands that differ beside their secret', () => {
    const [fast, slow] = ['fast', 'slow'].map(
      (mode) => planned(`startcmd="tune token=Abc123xyz,mode=${mode}"`).runs[0].fingerprint,
    );
    expect(fast).not.toBe(slow);
  });

  it('names a variable that stands for a password, with a value or without one', () => {
    const text = 'startcmd="login --password $p $size $TOKEN $HOME"';
    expect(planned(text, { p: 'x', size: '1' }).secretVariables.toSorted()).toEqual(['TOKEN', 'p']);
  });

  it.each(['x; rm data', '`tool`'])(
    'warns that the hidden value %j can execute something',
    (password) => {
      const [{ command }] = planned('startcmd="echo $password"', { password }).commands;
      expect(command).toMatch(/^echo \[left out\] \(caution: /);
    },
  );

  it("shows a cloud's login only where a shell would execute it, and what a format does", () => {
    const format = "(a format deletes the object store's container and creates it again)";
    const caution = '(caution: the shell may run part of the hidden text as a command)';
    const listed = (login) => {
      const fsd = `fsd=f,anchor=a,depth=1,width=1,files=2,size=4k,cloud=(url,${login})`;
      const text = `${fsd}\nfwd=w,fsd=f\nrd=r,fwd=w,fwdrate=1,elapsed=5\n`;
      return buildPlan(analysed(text)).plan.commands.map(({ command }) => command);
    };
    expect(listed('me,secret')).toEqual([`curl url ${format}`]);
    expect(listed("me';tool',secret")).toEqual([`curl url,me';tool',[left out] ${format}`]);
    expect(listed("me,x';tool'")).toEqual([`curl url,me,[left out] ${caution} ${format}`]);
  });

  it('of a Molpro input has no secret in its cards or its digest', () => {
    const [one, other] = ['Abc123xyz', 'Other9secret'].map(
      (secret) =>
        molpro.buildPlan(
          molpro.createAnalyser()(source(`system,'get --token ${secret}'\nhf`), { files }),
        ).plan,
    );
    expect(one.commands[0].command).toBe("system,'get --token [left out]'");
    expect(one.molpro.digest).toBe(other.molpro.digest);
  });
});

describe('No finding, hover, completion or outline quotes a secret', () => {
  it.each([
    ['fsd=f,anchor=a,cloud=(url,me,Zebra-Quux7)', {}],
    ['fsd=f,anchor=a,cloud=(url,me,Zebra7),cloud=(url,me,Quux7)', {}],
    ['fsd=f,anchor=a,cloud=(url,me,$p)', { p: 'Zebra-Quux7' }],
    [profile('startcmd=$password'), { password: 'Zebra7,Quux=7 x' }],
    [profile('elapsed=$token'), { token: 'Quux' }],
    [profile('elapsed=$token'), { token: 'Zebra'.repeat(30) }],
    [
      'data_errors="a $pw",data_errors="b $pw"\nsd=s,lun=$token',
      { pw: 'quux', token: 'Zebra_7.x' },
    ],
    ['rd=default,startcmd="login --password Zebra7"\nrd=r,endcmd=$c', { c: '"x --token Quux7"' }],
  ])('of %j', (text, variables) => {
    const { findings, model } = analysed(text, variables);
    const positions = text
      .split('\n')
      .flatMap((row, at) =>
        row.split('').map((_, column) => ({ file: '/p', line: at + 1, column: column + 1 })),
      );
    const said = [
      findings.map(({ message, fixes }) => [message, fixes.map(({ title }) => title)]),
      positions.map((position) => [getHover(model, position), getCompletions(model, position)]),
      getOutline(model, '/p'),
    ];
    expect(JSON.stringify(said).match(/.{0,60}(zebra|quux).{0,20}/gi)).toBeNull();
  });
});
