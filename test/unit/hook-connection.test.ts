import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connectedHooks, readSettings, withHooks, writeSettings } from '../../src/hook/connection';
import { HOOK_HOSTS, HOOKS } from '../../src/hook/kinds';
import { entriesFor } from '../../src/hook/launcher';
import { scratch, write } from './support';

const [claude, codex] = HOOK_HOSTS;
const [pins, rungs] = HOOKS;
const entries = (hooks = HOOKS, { storage = '/my storage', host = claude, platform = 'linux' } = {}) =>
  hooks.flatMap((hook) => entriesFor(storage, host, hook, platform));
const theirs = { hooks: [{ type: 'command', command: 'lint' }] };

function isSubsequence(part, whole) {
  let found = 0;
  for (let at = 0; at < whole.length; at++) if (whole[at] === part[found]) found++;
  return found === part.length;
}

test('connecting only adds characters, and disconnecting gives back the same file', () => {
  const events = fc.dictionary(fc.constantFrom('SessionStart', 'PostToolUse', 'Stop'), fc.constant([theirs]), {
    minKeys: 1,
  });
  const settings = fc.record(
    { env: fc.jsonValue({ maxDepth: 2 }), hooks: events, model: fc.string() },
    { requiredKeys: [] },
  );
  const spelling = [
    [0, 2, 4, '\t'],
    ['\n', '\r\n'],
    ['', '\ufeff'],
    ['linux', 'win32'],
  ].map((all) => fc.constantFrom(...all));
  const property = fc.property(settings, ...spelling, (value, indent, lineEnd, mark, platform) => {
    const text = `${mark}${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', lineEnd);
    const connected = withHooks(text, entries(HOOKS, { platform }));
    expect(JSON.parse(connected.trimStart()).hooks.SessionStart.at(-1).matcher).toBe('compact');
    expect(connectedHooks(connected)).toEqual(['pins', 'rungs']);
    expect(isSubsequence(text, connected)).toBe(true);
    expect(connected.replaceAll(lineEnd, '')).not.toContain('\n');
    expect(withHooks(connected, entries(HOOKS, { platform }))).toBe(connected);
    expect(withHooks(connected, [])).toBe(text);
  });
  fc.assert(property, { seed: 5, numRuns: 150 });
});

test("the hooks are chosen separately, and another editor's handler is replaced, not doubled", () => {
  const both = withHooks('', entries(HOOKS, { storage: '/other editor' }));
  expect(withHooks(both, entries([rungs]))).toBe(withHooks('', entries([rungs])));
  expect(connectedHooks(withHooks(both, entries([pins])))).toEqual(['pins']);
});

test("a handler that the user put beside Manometer's stays", () => {
  const settings = JSON.parse(withHooks('', entries([pins])));
  settings.hooks.SessionStart[0].hooks.push(...theirs.hooks);
  expect(JSON.parse(withHooks(JSON.stringify(settings), []))).toEqual({
    hooks: { SessionStart: [{ matcher: 'compact', ...theirs }] },
  });
});

test.each([
  ['cut off', '{ "model": "opus",'],
  ['with a comment', '{ // mine\n}'],
  ['a list', '[]'],
  ['with hooks of another shape', '{ "hooks": { "SessionStart": {} } }'],
  ['in UTF-16', Buffer.from('\ufeff{}', 'utf16le')],
])('a settings file that is %s is refused by name', async (_, content) => {
  const file = path.join(scratch(), 'settings.json');
  writeFileSync(file, content);
  await expect(readSettings(file)).rejects.toThrow(`${file} was left as it is`);
});

test('a file that changed after the preview is not overwritten', async () => {
  const file = write(path.join(scratch(), 'settings.json'), '{}');
  const shown = await readSettings(file);
  write(file, '{ "model": "opus" }');
  await expect(writeSettings(shown, withHooks(shown.text, entries()))).rejects.toThrow('changed meanwhile');
  expect(readFileSync(file, 'utf8')).toBe('{ "model": "opus" }');
});

test.skipIf(process.platform === 'win32')('a linked file stays linked, and keeps its mode', async () => {
  const real = write(path.join(scratch(), 'dotfiles.json'), '{}');
  chmodSync(real, 0o600);
  const link = path.join(scratch(), 'settings.json');
  symlinkSync(real, link);
  await writeSettings(await readSettings(link), withHooks('{}', entries()));
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o600);
  expect(connectedHooks(readFileSync(real, 'utf8'))).toHaveLength(2);
});

test('on Windows a path that a shell would expand is refused', () => {
  const onWindows = (storage) => entries([pins], { storage, host: codex, platform: 'win32' });
  expect(onWindows('C:/Jo Ng')[0].handler.command).toMatch(
    /^cmd \/d \/c "C:.Jo Ng.hook.manometer-hook.cmd" codex pins$/,
  );
  expect(() => onWindows('C:/a&b')).toThrow('special character');
});
