import { EventEmitter, languages, window, workspace } from 'vscode';
import type {
  ExtensionContext,
  Memento,
  TextDocument,
  TextDocumentContentChangeEvent,
  Uri,
} from 'vscode';
import { explainError } from '#common/errors';
import { isLanguage } from '#common/languages';
import type { Place, Plan, Planning } from '#common/plan';
import { hideInPlan } from '#common/plan/secrets';
import { adapterFor, FILE_KINDS } from '#languages';
import type { LanguageServer } from './languageServer';
import { showError } from './messages';
import { fileOf } from './paths';
import { hasGuessedLanguage } from './recognition';
import { VariableStore, type VariableValues } from './running/variableStore';

/** Diagnostics come first: planning waits until the typing pauses. */
const TYPING_PAUSE_MS = 250;

export interface OpenProfile {
  readonly document: TextDocument;
  /** The latest answer, which may be that the text cannot run. */
  planning: Planning | undefined;
  /**
   * The last plan that there was, so that figures and lenses stay while the text is broken. It is
   * for showing, and lacks the secrets.
   */
  plan: Plan | undefined;
  /** That plan's places, moved along with the edits since. */
  places: readonly Place[];
}

/** The open profiles, each with its plan. */
export class Profiles {
  readonly #server: LanguageServer;
  readonly #memory: Memento;
  readonly #variables: VariableStore;
  readonly #open = new Map<TextDocument, OpenProfile>();
  readonly #outdated = new Set<OpenProfile>();
  readonly #changed = new EventEmitter<void>();
  #timer: NodeJS.Timeout | undefined;
  readonly onDidChange = this.#changed.event;

  constructor(
    server: LanguageServer,
    { workspaceState, secrets, subscriptions }: ExtensionContext,
  ) {
    this.#server = server;
    this.#memory = workspaceState;
    this.#variables = new VariableStore(workspaceState, secrets);
    subscriptions.push(
      server.provideVariables(async (uri) => {
        const variables = await this.#variables.load(uri);
        const isSecret = (name: string): boolean => this.#variables.isSecret(uri, name);
        return { variables, secretVariables: Object.keys(variables).filter(isSecret) };
      }),
      workspace.onDidOpenTextDocument((document) => this.#opened(document)),
      workspace.onDidCloseTextDocument((document) => this.#open.delete(document)),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) =>
        this.#edited(document, contentChanges),
      ),
      workspace.onDidRenameFiles(({ files }) => files.forEach((file) => this.#renamed(file))),
      server.onPlansChanged(() => this.#replan([...this.#open.values()], TYPING_PAUSE_MS)),
      { dispose: () => clearTimeout(this.#timer) },
    );
    for (const document of workspace.textDocuments) this.#opened(document);
  }

  get(document: TextDocument | undefined): OpenProfile | undefined {
    return document && this.#open.get(document);
  }

  get active(): OpenProfile | undefined {
    return this.get(window.activeTextEditor?.document);
  }

  /** The profile that a document belongs to: itself if it runs, or else one that includes it. */
  findOwner(document: TextDocument): OpenProfile | undefined {
    const own = this.#open.get(document);
    if (own?.plan) return own;
    const file = fileOf(document.uri);
    const includes = ({ plan }: OpenProfile): boolean =>
      plan?.sources.some(({ path }) => path === file) ?? false;
    return [...this.#open.values()].find(includes) ?? own;
  }

  /** Plans the text as it is at this moment, saved or not. A plan with `overrides` is not shown. */
  async plan(document: TextDocument, overrides?: VariableValues): Promise<Planning> {
    const { version } = document;
    const uri = document.uri.toString();
    const planning = await this.#server.plan(document, overrides);
    if (!planning)
      throw new Error(
        `${document.fileName} is not open as ${FILE_KINDS}. Choose its language in the status bar.`,
      );
    await this.#variables.protect(uri, listSecretVariables(planning)).catch(() => undefined);
    const profile = this.#open.get(document);
    if (profile && !overrides && document.version === version) {
      profile.planning = planning;
      profile.plan = planning.plan ? hideInPlan(planning.plan) : profile.plan;
      profile.places = planning.plan?.places ?? profile.places;
      this.#changed.fire();
      for (const other of workspace.textDocuments) this.#adoptIfIncluded(other);
    }
    return planning;
  }

  /** The values that the user has typed in for the variables that `benchlens.json` lacks. */
  variablesOf({ uri }: TextDocument): VariableValues {
    return this.#variables.get(uri.toString());
  }

  isSecret({ uri }: TextDocument, name: string): boolean {
    return this.#variables.isSecret(uri.toString(), name);
  }

  /** The values of the profile's other variables stay as they are. */
  async setVariables(
    { uri }: TextDocument,
    variables: VariableValues,
    secretNames: readonly string[],
  ): Promise<void> {
    await this.#variables.set(uri.toString(), variables, secretNames);
    await this.#server.announceVariables();
  }

  #opened(document: TextDocument): void {
    if (!isLanguage(document.languageId)) return this.#adoptIfIncluded(document);
    const profile = { document, planning: undefined, plan: undefined, places: [] };
    this.#open.set(document, profile);
    this.#replan([profile], 0);
  }

  #renamed({ oldUri, newUri }: { oldUri: Uri; newUri: Uri }): void {
    this.#variables.rename(oldUri.toString(), newUri.toString()).catch((error: unknown) => {
      showError(
        `The values of the variables were not moved to the renamed profile, so Run will ask for them again. ${explainError(error)}`,
      );
    });
    // The document under its new name was opened, and its values asked for, before this event.
    void this.#server.announceVariables();
    this.#replan([...this.#open.values()], 0);
  }

  /** An included file may not be recognised by content, but the server needs its unsaved text. */
  #adoptIfIncluded(document: TextDocument): void {
    if (!hasGuessedLanguage(document, this.#memory)) return;
    const plan = this.findOwner(document)?.plan;
    if (plan && adapterFor(plan).hasFragments) {
      void languages.setTextDocumentLanguage(document, plan.language);
    }
  }

  #edited(document: TextDocument, changes: readonly TextDocumentContentChangeEvent[]): void {
    const edited = this.#open.get(document);
    if (!edited || changes.length === 0) return;
    const file = fileOf(document.uri);
    for (const profile of this.#open.values()) {
      for (const change of changes) profile.places = shiftPlaces(profile.places, file, change);
    }
    this.#replan([edited], TYPING_PAUSE_MS);
  }

  #replan(profiles: readonly OpenProfile[], delayMs: number): void {
    for (const profile of profiles) this.#outdated.add(profile);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      // A closed document has no plan, and a crashed server is reported elsewhere.
      for (const { document } of this.#outdated) this.plan(document).catch(() => undefined);
      this.#outdated.clear();
    }, delayMs);
  }
}

export function listSecretVariables(planning: Planning | undefined): readonly string[] {
  return (planning?.plan ? planning.plan.secretVariables : planning?.secretVariables) ?? [];
}

/** Only lines matter to what is shown while the text has no plan. */
function shiftPlaces(
  places: readonly Place[],
  file: string,
  { range: { start, end }, text }: TextDocumentContentChangeEvent,
): readonly Place[] {
  const added = text.split('\n').length - 1 - (end.line - start.line);
  if (added === 0) return places;
  return places.flatMap((place) => {
    const { span, lastLine } = place;
    const [line, column] = [span.line - 1, span.column - 1];
    const isBefore = line < start.line || (line === start.line && column < start.character);
    const isAfter = line > end.line || (line === end.line && column >= end.character);
    if (span.file !== file || isBefore) return [place];
    if (!isAfter) return [];
    const shifted = { ...span, line: span.line + added, endLine: span.endLine + added };
    return [{ ...place, span: shifted, lastLine: lastLine + added }];
  });
}
