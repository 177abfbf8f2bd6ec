import type { App } from '../app';

export function registerManagedModels(_app: App): void {}
