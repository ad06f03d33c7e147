export type Look = 'current' | 'doubtful' | 'stale' | 'live';
