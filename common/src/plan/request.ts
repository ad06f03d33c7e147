/** Asks the language server for a document's plan. The answer is a `Planning`. */
export const PLAN_REQUEST = 'benchlens/plan';

/** Asks for the plan of a Vdbench profile's `text`. The answer is a `Plan`, or null. */
export const TEXT_PLAN_REQUEST = 'benchlens/planOfText';

/** Sent when a plan may have changed though its document has not: an include or a setting did. */
export const PLANS_CHANGED = 'benchlens/plansChanged';

export interface PlanRequest {
  readonly uri: string;
  /** Values for variables that have none in `benchlens.json`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Values that come before all others: those of one side of a comparison. */
  readonly overrides?: Readonly<Record<string, string>> | undefined;
}

/** Asks the editor for the values that were typed for the profile at `uri`: `GivenVariables`. */
export const VARIABLES_REQUEST = 'benchlens/variables';

/** Sent by the editor when it would answer that request differently. */
export const VARIABLES_CHANGED = 'benchlens/variablesChanged';

export interface GivenVariables {
  readonly variables: Readonly<Record<string, string>>;
  /** The names of those that are kept as secrets. */
  readonly secretVariables: readonly string[];
}
