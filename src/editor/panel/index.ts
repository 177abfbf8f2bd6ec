import type { App } from '../app';

export function registerPanel(_app: App): void {}
