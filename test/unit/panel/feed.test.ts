import { setImmediate as settle } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Feed } from '../../../src/editor/panel/feed';

/** A feed whose questions stay open until the test answers them. */
function manualFeed() {
  const questions = [];
  const painted = [];
  let wanted: unknown;
  const feed = new Feed({
    wanted: () => wanted,
    readDetail: (key) => new Promise((resolve, reject) => questions.push({ key, resolve, reject })),
    onChange: () => painted.push(feed.shown),
  });
  const want = (session) => {
    wanted = session;
    feed.refresh();
  };
  return { feed, want, questions, painted };
}

test('a late answer for one session never paints over another', async () => {
  const { feed, want, questions, painted } = manualFeed();
  want({ key: 'a' });
  want({ key: 'b' });
  expect(feed.shown).toEqual({ session: { key: 'b' } });
  questions[1].resolve('detail of b');
  await settle();
  questions[0].resolve('detail of a');
  await settle();
  expect(painted).toEqual([{ session: { key: 'b' }, detail: 'detail of b' }]);
});

test('many changes while a question is open lead to one more question', async () => {
  const { feed, want, questions } = manualFeed();
  for (let version = 0; version < 50; version++) want({ key: 'a', version });
  questions[0].resolve('old');
  await vi.waitFor(() => expect(questions).toHaveLength(2));
  questions[1].resolve('new');
  await settle();
  expect(feed.shown).toEqual({ session: { key: 'a', version: 49 }, detail: 'new' });
  expect(questions).toHaveLength(2);
});

test('a hidden panel asks nothing and paints nothing, and catches up when it is shown', async () => {
  const { want, questions, painted } = manualFeed();
  const session = { key: 'a' };
  want(session);
  want(undefined);
  questions[0].resolve('detail');
  await settle();
  expect([questions.length, painted.length]).toEqual([1, 0]);
  want(session);
  expect(questions).toHaveLength(2);
});

test('a failure keeps the last detail and names its cause, until the next answer', async () => {
  const { feed, want, questions } = manualFeed();
  const answer = async (respond) => {
    const asked = questions.length;
    want({ key: 'a' });
    respond(await vi.waitUntil(() => questions[asked]));
    await settle();
    return feed.shown;
  };
  await answer(({ resolve }) => resolve('good'));
  expect(await answer(({ reject }) => reject(new Error('gone')))).toMatchObject({
    detail: 'good',
    detailProblem: 'gone',
  });
  expect((await answer(({ resolve }) => resolve('better'))).detailProblem).toBeUndefined();
});
