import type { App } from '../app';

export function registerHooks(_app: App): void {}
