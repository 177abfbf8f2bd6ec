import { appendFileSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sharedByWindows } from '../../../src/agents/vscode-chat/roots';
import { DEFAULT_SETTINGS } from '../../../src/engine/settings';
import { describeLog } from '../../../src/logs/describe';
import { LogFile, READING_TEXT_BYTES } from '../../../src/logs/log-file';
import { SEEDED } from '../engine/threads';
import { cli, fixture, jsonl, placeIn, readSession, scratch, write } from '../support';
import { changes, found, kinds, readLog } from './support';

const picker = (identifier, metadata = {}, rest = {}) => ({
  selectedModel: { identifier, metadata: { maxInputTokens: 100_000, maxOutputTokens: 4000, ...metadata }, ...rest },
});
const start = (requests, inputState = picker('copilot/m')) => ({
  kind: 0,
  v: { version: 3, sessionId: 'chat', requests, inputState },
});
const turn = (name, promptTokens, rest = {}, metadata = {}) => ({
  requestId: name,
  modelId: 'copilot/m',
  message: { text: name },
  promptTokens,
  result: { metadata: { toolCallRounds: [{ id: `${name}-round`, response: 'ok' }], ...metadata } },
  ...rest,
});
const append = (requests, i?) => ({ kind: 2, k: ['requests'], v: requests, i });

describe('chats that VS Code wrote', () => {
  test("a manual summary goes from the last real prompt to the next, not to the summariser's", () => {
    const session = readSession(fixture('vscode-chat/manual-compaction.jsonl'));
    expect(session).toMatchObject({ id: 'd0b8bf4b-2437-429c-b5ed-371521f244ea', title: 'READ 3' });
    expect(session.reading).toMatchObject({ tokens: 18_159, basis: 'anchored', model: 'mock' });
    expect(session.reading.events).toMatchObject([{ trigger: 'manual', before: 27_489, after: 18_149 }]);
    expect(session.reading.budget.inputLimit).toBe(50_000);
    expect(session.reading.agentCompactsAt.tokens).toBe(46_800);
    expect(session.thread.calls.map(({ index }) => index)).toEqual([3, 6, 7]);
  });

  test('an automatic summary replaces the rounds that it covers, and keeps the later ones', () => {
    const session = readSession(fixture('vscode-chat/auto-compaction.jsonl'));
    expect(session.reading.tokens).toBe(40_527);
    expect(session.reading.events).toMatchObject([{ trigger: 'automatic', before: 51_434, callIndex: 18 }]);
    expect(kinds(session).slice(0, 4)).toEqual(['injected', 'summary', 'call', 'result']);
    expect(session.thread.entries[3].text).toMatch(/^file \d+ line 0 .*\n+file \d+ line 1 /);
  });

  test('a flat chat and its export have the same id and reading', () => {
    const flat = readSession(fixture('vscode-chat/flat.json'));
    const { sessionId, inputState: _, ...exported } = JSON.parse(readFileSync(flat.file, 'utf8'));
    expect([flat.id, flat.reading.tokens]).toEqual([sessionId, 17_897]);
    expect(readLog(JSON.stringify(exported, null, 2))).toMatchObject({ id: sessionId, reading: { tokens: 17_897 } });
  });
});

describe('usage', () => {
  test.each([
    ['the request', turn('a', 30_000, {}, { promptTokens: 1 })],
    ['the metadata', turn('a', 0, {}, { promptTokens: 30_000 })],
    ['the result', turn('a', undefined, { result: { usage: { promptTokens: 30_000 } } })],
    ['a turn that is still running', turn('a', 30_000, { result: undefined })],
  ])('is found in %s', (_place, request) => {
    expect(readLog([start([request])]).reading).toMatchObject({ anchorTokens: 30_000, basis: 'anchored' });
  });

  test('that is all zeros gives an estimate that includes the overhead', () => {
    const { reading } = readLog([start([turn('a', 0, {}, { promptTokens: 0 })])]);
    expect(reading.basis).toBe('estimated');
    expect(reading.tokens).toBeGreaterThan(18_000);
  });

  test('of a turn that failed leaves the last anchor', () => {
    expect(readLog([start([turn('a', 100_000), turn('b', 0)])]).reading.anchorTokens).toBe(100_000);
  });

  test('of a cancelled turn belongs to its last call that answered', () => {
    const toolCallRounds = [{ id: '1', toolCalls: [{ id: 'c', name: 'read' }] }, { id: '2' }];
    const toolCallResults = { c: { content: [{ value: 'word '.repeat(2000) }] } };
    const { reading } = readLog([start([turn('a', 30_000, {}, { toolCallRounds, toolCallResults })])]);
    expect(reading.tailTokens).toBeGreaterThan(2000);
  });
});

describe('mutations', () => {
  test('an undo goes back to the earlier anchor, and a resend follows it, with no event', () => {
    const rows = [start([turn('a', 20_000), turn('b', 90_000)]), append(undefined, 1)];
    expect(readLog(rows).reading.anchorTokens).toBe(20_000);
    expect(readLog([...rows, append([turn('c', 21_000)], 1)]).reading).toMatchObject({
      anchorTokens: 21_000,
      events: [],
    });
  });

  test.each([
    ['hidden by an undo is left out before it is removed', { requestId: 'b' }, 20_000],
    ['whose edits alone were undone stays', { requestId: 'b', afterUndoStop: 'stop' }, 90_000],
  ])('a turn %s', (_title, shouldBeRemovedOnSend, tokens) => {
    const rows = [start([turn('a', 20_000), turn('b', 90_000, { shouldBeRemovedOnSend })])];
    expect(readLog(rows).reading.anchorTokens).toBe(tokens);
    const redo = { kind: 1, k: ['requests', 1, 'shouldBeRemovedOnSend'] };
    expect(readLog([...rows, redo]).reading.anchorTokens).toBe(90_000);
  });

  test('a log that lost its first line is estimated until the next report, and then follows its turns', () => {
    const report = (index, v) => ({ kind: 1, k: ['requests', index, 'promptTokens'], v });
    const basisAndAnchor = (rows) => {
      const { basis, anchorTokens } = readLog(`{"kind":0,"v":{\n${jsonl(rows)}`).reading;
      return [basis, anchorTokens];
    };
    expect(basisAndAnchor([append([turn('a', 0)])])).toEqual(['estimated', undefined]);
    const rows = [report(57, 80_000), append([turn('b', 0)]), report(58, 90_000)];
    expect(basisAndAnchor(rows)).toEqual(['anchored', 90_000]);
    expect(basisAndAnchor([...rows, append([], 58)])).toEqual(['anchored', 80_000]);
  });

  test('a path reaches nothing but the chat', () => {
    const paths = [
      ['__proto__', 'x'],
      ['requests', '__proto__', 'x'],
      ['requests', 0, '__proto__'],
      ['requests', 1e9],
      [],
    ];
    const rows = paths.flatMap((k) => [1, 2, 3].map((kind) => ({ kind, k, v: { x: 1 } })));
    expect(readLog([start([turn('a', 20_000)]), ...rows]).reading.anchorTokens).toBe(20_000);
    expect(['x' in {}, 'x' in []]).toEqual([false, false]);
  });

  test('an append records the last turn only, and a rewritten file is read afresh', () => {
    const turns = Array.from({ length: 50 }, (_, i) => turn(`t${i}`, 20_000 + i));
    const file = write(path.join(scratch(), 'chat.jsonl'), [start(turns)]);
    let calls = 0;
    const log = new LogFile(file, { place: placeIn(scratch()), observer: { onCallStart: () => calls++ } });
    log.read();
    appendFileSync(file, jsonl([{ kind: 1, k: ['requests', 49, 'promptTokens'], v: 25_000 }]));
    expect([log.read().thread.calls.at(-1).promptTokens, calls]).toEqual([25_000, 51]);
    write(file, [start([...turns, ...turns].slice(0, 60))]);
    expect(log.read().thread.calls).toHaveLength(60);
  });
});

describe('a long chat', () => {
  const numbered = (i, response = 'ok') => {
    const summaries = i > 0 && i % 20 === 0 ? [{ toolCallRoundId: `${i - 3}`, text: `Up to ${i}.` }] : [];
    return turn(`t${i}`, 20_000 + 1000 * (i % 20), {}, { toolCallRounds: [{ id: `${i}`, response }], summaries });
  };

  test('reads as it does with all its text, however far back it is undone or changed', () => {
    const home = scratch();
    const open = () => new LogFile(path.join(home, 'chat.jsonl'), { place: placeIn(home) });
    const described = (log, textBytes?) => {
      const state = log.read(textBytes);
      return [describeLog(log.file, state, DEFAULT_SETTINGS), state.thread.entries];
    };
    const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'undo', 'change', 'hide'), fc.noBias(fc.nat(150)));
    const property = fc.property(fc.array(step, { minLength: 4, maxLength: 8 }), (steps) => {
      const followed = open();
      write(followed.file, [start([])]);
      let [count, made] = [0, 0];
      for (const [name, n] of steps) {
        const kept = Math.max(0, count - n);
        const k = ['requests', Math.max(0, kept - 1)];
        const rows = {
          add: () => Array.from({ length: n }, () => append([numbered(made++)], count++)),
          undo: () => [append([], kept)],
          change: () => [{ kind: 1, k: [...k, 'promptTokens'], v: 99_000 }],
          hide: () => [{ kind: 1, k: [...k, 'shouldBeRemovedOnSend'], v: {} }],
        };
        appendFileSync(followed.file, jsonl(rows[name]()));
        if (name === 'undo') count = kept;
        expect(described(followed, READING_TEXT_BYTES)).toEqual(described(open()));
      }
      expect(described(open(), READING_TEXT_BYTES)).toEqual(described(open()));
    });
    fc.assert(property, { ...SEEDED, numRuns: 20 });
  });

  test('of 60 MB reads in a heap of 40', () => {
    const rows = Array.from({ length: 600 }, (_, i) => append([numbered(i, 'word '.repeat(20_000))]));
    const file = write(path.join(scratch(), 'chat.jsonl'), [start([]), ...rows]);
    const { json } = cli(['status', file, '--json'], { nodeArgs: ['--max-old-space-size=40'] });
    expect(json[0]?.events).toHaveLength(29);
  });
});

describe('/compact', () => {
  const compacting = (rest) => [start([turn('a', 150_000), turn('/compact', 140_000, rest)])];

  test('with no reply yet gives a small estimate that includes the overhead', () => {
    const summary = { toolCallRoundId: 'b-round', text: 'In short.' };
    const { reading } = readLog([start([turn('a', 20_000), turn('b', 150_000), turn('/compact', 9, {}, { summary })])]);
    expect(reading.basis).toBe('estimated');
    expect(reading.tokens).toBeCloseTo(20_000, -2);
  });

  test.each([
    ['running', { result: undefined }],
    ['cancelled', { modelState: { value: 2 } }],
    ['failed', {}],
  ])('that is %s changes nothing', (outcome, rest) => {
    expect(readLog(compacting(rest)).reading).toMatchObject({ anchorTokens: 150_000, events: [{ outcome }] });
  });
});

test('what a turn added after a summary is no part of what the summary left', () => {
  const toolCallRounds = [
    { id: '1', response: 'word '.repeat(8000) },
    { id: '2', response: 'ok' },
  ];
  const summaries = [{ toolCallRoundId: 'b-round', text: 'In short.' }];
  const requests = [turn('a', 18_000), turn('b', 90_000), turn('c', 40_000, {}, { toolCallRounds, summaries })];
  const [[, after]] = changes(readLog([start(requests)]));
  expect(after).toBeGreaterThan(27_000);
  expect(after).toBeLessThan(33_000);
});

describe('limits', () => {
  test('the session beats the catalogue, and a chosen context size beats both', () => {
    const limitOf = (rest) =>
      readLog([start([], picker('copilot/gpt-4.1', { maxInputTokens: 196_000 }, rest))]).reading.budget.window.tokens;
    expect([limitOf({}), limitOf({ modelConfiguration: { contextSize: 60_000 } })]).toEqual([200_000, 64_000]);
  });

  test.each([
    ['Threshold": 0.5', 39_000],
    ['Threshold": 20000', 15_600],
    ['Threshold": 50', 78_000],
    ['.enabled": false', undefined],
  ])('the setting …%s moves the point where Copilot compacts', (setting, tokens) => {
    const folder = scratch();
    const text = `{ // mine\n"github.copilot.chat.summarizeAgentConversationHistory${setting}, }`;
    write(path.join(folder, '.vscode/settings.json'), text);
    expect(readLog([start([])], { folders: [folder] }).reading.agentCompactsAt?.tokens).toBe(tokens);
  });

  const managed = { modelId: 'manometer/vendor/m' };
  const managedTurns = [turn('a', 60_000, managed), turn('b', 30_000, managed)];

  test("a managed chat has its real limit, and its falls are Manometer's", () => {
    const { reading } = readLog([start(managedTurns, picker(managed.modelId, { maxInputTokens: 800_000 }))]);
    expect(reading).toMatchObject({ model: 'm', agentCompactsAt: undefined, events: [{ by: 'manometer' }] });
    expect(reading.budget.inputLimit).toBe(90_000);
  });

  test('a chat that leaves a managed model is estimated whole', () => {
    expect(readLog([start(managedTurns)])).toMatchObject({ viaManometer: false, reading: { basis: 'estimated' } });
  });
});

describe('discovery', () => {
  const chats = (home, names) => names.map((name) => write(path.join(home, name), [start([])]));

  test('a second window finds the chats of the first, and a log hides its flat copy', () => {
    const home = scratch();
    const own = ['-ce9/chatSessions/a.jsonl', '-ce9/chatSessions/b.json'];
    chats(home, [...own, '-ce9/chatSessions/a.json', 'other/chatSessions/c.jsonl']);
    const editor = {
      workspaceStorage: sharedByWindows(path.join(home, '-ce9-1/ext')),
      globalStorage: path.join(home, 'global/ext'),
    };
    expect(found(placeIn(home, { editor }))).toEqual(own);
  });

  test("an empty window under a profile finds the default profile's chats", () => {
    const home = scratch();
    const own = ['User/globalStorage/emptyWindowChatSessions/a.jsonl'];
    chats(home, own);
    const editor = { globalStorage: path.join(home, 'User/profiles/-5a/globalStorage/ext') };
    expect(found(placeIn(home, { editor }))).toEqual(own);
  });

  test('the CLI finds the chats of a folder, and of a workspace that lists it', () => {
    const home = scratch();
    const folder = path.join(home, 'café 1');
    const listing = write(path.join(home, 'both.code-workspace'), '{"folders": [{"path": "café 1"},]}');
    const opened = {
      a: { folder: pathToFileURL(folder) },
      b: { workspace: pathToFileURL(listing) },
      c: { folder: pathToFileURL(path.join(home, 'cafè 1')) },
      d: { folder: 'vscode-remote://ssh-remote+host/x' },
    };
    const storage = (id) => `Code/User/workspaceStorage/${id}`;
    for (const [id, what] of Object.entries(opened)) {
      write(path.join(home, storage(id), 'workspace.json'), JSON.stringify(what));
      chats(home, [`${storage(id)}/chatSessions/1.jsonl`]);
    }
    expect(found(placeIn(home, { folders: [folder], env: { VSCODE_APPDATA: home } }))).toEqual(
      ['a', 'b'].map((id) => `${storage(id)}/chatSessions/1.jsonl`),
    );
  });
});
