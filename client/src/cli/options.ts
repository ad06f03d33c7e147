import type { Version } from '#common/configuration/vdbenchVersions';
import type { Language } from '#common/plan';

export const EXIT = { success: 0, failure: 1, usage: 2, interrupted: 130 } as const;

export interface ResultsOptions {
  readonly format: 'text' | 'json';
}

export interface ProfileOptions extends ResultsOptions {
  readonly language?: Language;
  readonly var?: Readonly<Record<string, string>>;
  readonly vdbenchVersion?: Version;
  readonly disable?: readonly string[];
}

export interface ConsentOptions {
  readonly allowWrite?: readonly string[];
  readonly allowCommands?: boolean;
}

export interface RunOptions extends ProfileOptions, ConsentOptions {
  readonly rd?: readonly string[];
  readonly target?: string;
  readonly engine: string;
  readonly smoke?: boolean;
  readonly repeat?: number;
  readonly label?: string;
}

export interface ReportOptions extends ResultsOptions {
  readonly out: string;
  readonly maskHosts?: boolean;
  readonly latencyLimit?: number;
}
