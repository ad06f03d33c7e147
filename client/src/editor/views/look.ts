export type Look = 'current' | 'stale' | 'live';
