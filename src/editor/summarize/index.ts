import type { App } from '../app';

export function registerSummarize(_app: App): void {}
