import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { chromiumPath } from '../../scripts/lib/chromium.mjs';
import { codeServerCommand, installExtension } from '../../scripts/lib/code-server.mjs';
import { packageExtension } from '../../scripts/lib/vsix.mjs';

declare module 'vitest' {
  interface ProvidedContext {
    /** An extensions folder into which VS Code has installed the VSIX. */
    installedExtensions: string;
  }
}

export default async function setup(project: TestProject) {
  // The extension-host suite on desktop VS Code needs no more than the build, and is all that runs on Windows.
  if (process.platform === 'win32' || process.env.MANOMETER_DESKTOP_ONLY) {
    await packageExtension();
    return;
  }

  const [vsix] = await Promise.all([packageExtension(), codeServerCommand(), chromiumPath()]);
  const profile = await mkdtemp(join(tmpdir(), 'manometer-vsix-'));
  await installExtension(profile, vsix);
  project.provide('installedExtensions', join(profile, 'extensions'));
  return () => rm(profile, { recursive: true, force: true });
}
