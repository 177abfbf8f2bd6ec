import which from 'which';
import { run } from './run.mjs';

const NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

async function find() {
  const names = process.env.MANOMETER_CHROMIUM ? [process.env.MANOMETER_CHROMIUM] : NAMES;
  const paths = await Promise.all(names.map((name) => which(name, { nothrow: true })));
  return paths.find(Boolean);
}

/** The path of Chromium or Chrome. As root on Debian it installs the package. */
export async function chromiumPath() {
  const present = await find();
  if (present) return present;

  if (process.getuid?.() === 0 && (await which('apt-get', { nothrow: true }))) {
    console.error('Installing chromium with apt-get');
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    await run('apt-get', ['update'], { env });
    await run('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'], { env });
  }
  const installed = await find();
  if (installed) return installed;
  throw new Error(
    'The editor tests need Chromium or Chrome. Install it (Debian: sudo apt-get install chromium; macOS: brew ' +
      'install --cask google-chrome), or set MANOMETER_CHROMIUM to its path.',
  );
}
