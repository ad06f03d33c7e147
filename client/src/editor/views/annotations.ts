// What each line of a profile shows of its results: inline text, and a hover.
import { Disposable, MarkdownString, ThemeColor, window } from 'vscode';
import type { Event, Position, TextDocument, TextEditor, TextEditorDecorationType } from 'vscode';
import { groupBy } from '#common/lists';
import type { Place, Plan } from '#common/plan';
import { spanKey, touches, type Span, type Position as Cursor } from '#common/span';
import { adapterFor, listRunnable, rateUnit } from '#languages';
import type { CustomResults } from '#languages/adapter';
import { customHover, customInline } from '#report/customResults';
import { sourceText } from '#report/figures';
import { answersHover } from '#report/markdown/answers';
import { rdHover, definitionHover } from '#report/markdown/hover';
import {
  answersInline,
  liveInline,
  rdInline,
  workloadInline,
  type InlineText,
} from '#report/text/inline';
import { matchRequirements, type RdAnswers } from '#results/match/answers';
import { findCustomResult, type CustomResult } from '#results/match/custom';
import type { AttachedTarget } from '#results/match/identity';
import { readPercentiles } from '#results/match/measurements';
import type { ProfileNamer } from '#results/store/renames';
import { diskPathOf, fileOf } from '../paths';
import type { OpenProfile } from '../profiles';
import type { MatchedResults } from '../records';
import type { Services } from '../services';
import { commandLink, offerEngine, RUN_RD } from './engineOffer';

/** Its texts are made on demand, since a profile may have thousands of definitions. */
interface Annotation {
  readonly span: Span;
  /** Present for a workload or storage, which other lines can mention. */
  readonly place?: Place;
  readonly inline: () => InlineText | undefined;
  readonly hover: () => string | undefined;
}

const DEFINITION_NAME = /[^\s,=()"]+/;
const CANNOT_RUN =
  '*The profile has an error or a variable without a value, so these figures may be out of date.*\n\n';

function listAnnotations(profile: OpenProfile, services: Services): Annotation[] {
  const { plan, places } = profile;
  if (!plan) return [];
  const { roles, customResults, figureLabels } = adapterFor(plan);
  if (customResults) return listCustomAnnotations(customResults, plan, profile, services);
  const { results, answers: matched, vsBaselines } = matchProfileResults(profile, services);
  const byRd = new Map(results.map((result) => [result.rd, result]));
  const findLive = liveFinder(profile, services);
  const runnable = new Map(listRunnable(plan, places).map((one) => [spanKey(one.span), one.name]));
  // A workload that is also what its line runs has the same figures, which are shown once.
  const isWholeRun = ({ section, name, span }: Place): boolean =>
    roles[section] === 'workload' && runnable.get(spanKey(span)) === name;
  const shared = new Map(
    places
      .filter((place) => figureLabels && roles[place.section] === 'workload' && !isWholeRun(place))
      .map((place) => [spanKey(place.span), place]),
  );
  return places.flatMap((place): Annotation[] => {
    const { section, name, span } = place;
    const role = roles[section];
    if (role === undefined || isWholeRun(place)) return [];
    if (role !== 'run') {
      const isBesideTotal = shared.has(spanKey(span)) && runnable.has(spanKey(span));
      const inline = (): InlineText | undefined =>
        role === 'workload' && !isBesideTotal ? workloadInline(results, place) : undefined;
      const hover = (): string | undefined =>
        isBesideTotal ? undefined : definitionHover(results, place, Date.now());
      return [{ span, place, inline, hover }];
    }
    const first = shared.get(spanKey(span));
    const vsBaseline = vsBaselines.get(name);
    // While the text has no plan, its directives may no longer be those that were answered.
    const answers = profile.planning?.plan ? matched.get(name) : undefined;
    const hasNoRate = answers?.record && answers.search.every(({ iops }) => iops === undefined);
    const result = hasNoRate ? undefined : byRd.get(name);
    const unit = (): string => {
      const run = plan.runs.find(({ definition }) => definition === name);
      return run ? rateUnit(run) : 'IOPS';
    };
    const inline = (): InlineText | undefined =>
      findLive(name) ??
      (result ? rdInline(result, vsBaseline, answers) : answers && answersInline(answers, unit()));
    const hover = (): string | undefined => {
      if (!result) return answers && answersHover(answers, unit(), Date.now());
      const measurements = readPercentiles(
        result.measurements,
        services.records.storeFor(plan.file),
      );
      const offerLink = (engine: string): string | undefined => {
        const offer = offerEngine(engine, result, profile, services);
        return offer && commandLink(offer);
      };
      const whole = { ...result, measurements };
      const texts = [
        rdHover(whole, Date.now(), vsBaseline, offerLink, answers),
        first && definitionHover(results, first, Date.now()),
      ];
      return texts.filter(Boolean).join('\n\n---\n\n');
    };
    const labelled = (): InlineText | undefined => {
      const total = inline();
      if (!total || !figureLabels || !first) return total;
      const own = total.state === 'live' ? undefined : workloadInline(results, first);
      // The brief text does not say that it is stale, so the total must.
      const isShown = own?.state !== 'stale' || total.state === 'stale';
      const parts = [isShown && own?.brief, `${figureLabels.total}: ${total.text}`];
      return { ...total, text: parts.filter(Boolean).join(' │ ') };
    };
    return [{ span, inline: labelled, hover }];
  });
}

/** The results that belong to a profile, as its target and its storage are now. */
export function matchProfileResults(profile: OpenProfile, services: Services): MatchedResults {
  return services.records.matchResults(profile, findAttachedTarget(profile, services));
}

function listCustomAnnotations(
  custom: CustomResults,
  plan: Plan,
  profile: OpenProfile,
  services: Services,
): Annotation[] {
  const path = diskPathOf(profile.document.uri);
  if (path === undefined) return [];
  const records = services.records.listInSameStore(path);
  const target = findAttachedTarget(profile, services);
  const store = services.records.storeFor(path);
  // Following renames reads the disk, so it waits until a record of another profile needs it.
  let namer: ProfileNamer | undefined;
  const nameOf: ProfileNamer = (record) => (namer ??= services.records.profileNamer(store))(record);
  const context = { profile: store.profileName(path), target, nameOf };
  const findLive = liveFinder(profile, services);
  // Only `places` move along with edits, so any other span holds only for the planned text.
  const whole = profile.planning?.plan && custom.findWholeResult(plan);
  return [...listRunnable(plan, profile.places), whole ?? []].flat().flatMap(({ name, span }) => {
    const result = findCustomResult(plan, name, records, context);
    const answers = result && findCustomAnswers(profile, name, result);
    const inline = result && customInline(custom, result, answers);
    const hover = (): string | undefined =>
      result && customHover(custom, result, Date.now(), answers);
    const own = { span, inline: () => findLive(name) ?? inline, hover };
    if (!whole || !inline || inline.state === 'stale') return [own];
    const others = result.points.flatMap((point) => custom.listLineFigures(plan, point));
    const source = sourceText(result.record);
    const annotate = (line: (typeof others)[number]): Annotation => ({
      span: line.span,
      inline: () => ({ ...inline, text: `${line.text} · ${source}` }),
      hover,
    });
    return [own, ...others.map(annotate)];
  });
}

function findCustomAnswers(
  { planning }: OpenProfile,
  name: string,
  { record, points, changes }: CustomResult,
): RdAnswers | undefined {
  const directives = planning?.plan?.rdDirectives?.find(({ rd }) => rd === name);
  if (!directives || changes.length > 0) return undefined;
  return matchRequirements(
    directives,
    points.map((point) => ({ record, point })),
  );
}

/** Gives the live figures of a definition, while it runs. */
function liveFinder(
  { document }: OpenProfile,
  { runs }: Services,
): (name: string) => InlineText | undefined {
  const running = runs.of(diskPathOf(document.uri));
  return (name) => {
    const run = running.find(({ live }) => live?.run?.definition === name);
    if (run?.live) return liveInline(run.live, run.active.record);
    const { wait } =
      running.find(({ active }) => active.setup.job.runs[0]?.definition === name) ?? {};
    return wait === undefined ? undefined : { text: `● ${wait}`, state: 'live' };
  };
}

function findAttachedTarget(
  { document, planning }: OpenProfile,
  { records, targets, runs }: Services,
): AttachedTarget | undefined {
  const path = diskPathOf(document.uri);
  // `profile.plan` has its secrets hidden, also in paths, so it cannot be used here.
  const plan = planning?.plan;
  const { address, probe, problem } = targets.attachedTo(path) ?? {};
  const latest = path === undefined ? undefined : records.listInSameStore(path)[0]?.id;
  if (path === undefined || !plan || !address || !probe || latest === undefined) return address;
  // Inspecting the storage during a run would disturb the measurement.
  const mayLook = runs.of(path).length === 0 && problem === undefined;
  return targets.storage.getDestination({ path, plan, address, probe, latest }, mayLook);
}

/** Writes the results after their lines, and live figures while a definition runs. */
export function showFigures(services: Services, onChange: Event<void>): Disposable {
  const types: Record<InlineText['state'], TextEditorDecorationType> = {
    current: decorationType('benchlens.result'),
    warning: decorationType('benchlens.doubtfulResult'),
    failed: decorationType('editorError.foreground'),
    stale: decorationType('benchlens.staleResult', 'italic'),
    live: decorationType('benchlens.liveResult'),
  };
  const draw = (editor: TextEditor): void => {
    const { document } = editor;
    const figures = listFigures(document, services).filter(({ line }) => line < document.lineCount);
    const lines = figures.map(({ line }) => line);
    services.server.hideHintsAtLineEnds(document, lines);
    for (const [state, type] of Object.entries(types)) {
      const own = figures.filter((figure) => figure.state === state);
      const decorations = [...groupBy(own, ({ line }) => line)].map(([line, shown]) => {
        const { range } = document.lineAt(line);
        const contentText = shown.map(({ text }) => text).join(' │ ');
        return { range: range.with(range.end), renderOptions: { after: { contentText } } };
      });
      editor.setDecorations(type, decorations);
    }
  };
  return Disposable.from(
    ...Object.values(types),
    onChange(() => window.visibleTextEditors.forEach(draw)),
  );
}

/** The last measured figures: on a definition, on a mention of it, and on its inline figures. */
export function provideResultHover(
  services: Services,
  document: TextDocument,
  position: Position,
): MarkdownString | undefined {
  const profile = services.profiles.findOwner(document);
  if (!profile) return undefined;
  const { line, character } = position;
  const cursor = { file: fileOf(document.uri), line: line + 1, column: character + 1 };
  const all = listAnnotations(profile, services);
  const onLine = all.filter(({ span }) => span.file === cursor.file && span.line === cursor.line);
  // The end of a line stands for the figures after it.
  const isAtEnd = position.isEqual(document.lineAt(position).range.end);
  const word = document.getWordRangeAtPosition(position, DEFINITION_NAME);
  const mentioned = word && findMentioned(profile.places, cursor, document.getText(word));
  const own = isAtEnd ? onLine.toReversed() : onLine.filter(({ span }) => touches(span, cursor));
  const ofMentioned = all.filter(({ place }) => mentioned && place === mentioned);
  for (const { hover } of [...own, ...ofMentioned]) {
    const text = hover();
    if (!text) continue;
    const markdown = new MarkdownString(
      `${profile.planning?.plan ? '' : CANNOT_RUN}${text}\n\n---`,
    );
    markdown.isTrusted = { enabledCommands: [RUN_RD] };
    return markdown;
  }
  return undefined;
}

/** A setting that has the name of a section, as `sd=` in a wd has, refers to a definition in it. */
function findMentioned(places: readonly Place[], cursor: Cursor, word: string): Place | undefined {
  const isInSetting = (key: string): boolean =>
    places.some(({ settings }) => settings[key] && touches(settings[key], cursor));
  return places.find(({ section, name }) => name === word && isInSetting(section));
}

function listFigures(
  document: TextDocument,
  services: Services,
): (InlineText & { line: number })[] {
  const profile = services.profiles.findOwner(document);
  const file = fileOf(document.uri);
  return (profile ? listAnnotations(profile, services) : []).flatMap(({ span, inline }) => {
    const figure = span.file === file ? inline() : undefined;
    if (!figure) return [];
    const { text, state } = figure;
    // While the text has no plan, it is unknown whether the figures still belong to it.
    const isKnown = profile?.planning?.plan || state === 'live';
    return [{ text, state: isKnown ? state : 'stale', line: span.line - 1 }];
  });
}

function decorationType(colour: string, fontStyle = 'normal'): TextEditorDecorationType {
  const after = { color: new ThemeColor(colour), fontStyle, margin: '0 0 0 2em' };
  return window.createTextEditorDecorationType({ after });
}
