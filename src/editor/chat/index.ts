import type { App } from '../app';

export function registerChat(_app: App): void {}
