import type { App } from '../app';

export function registerTrim(_app: App): void {}
