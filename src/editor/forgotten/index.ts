import type { App } from '../app';

export function registerForgotten(_app: App): void {}
