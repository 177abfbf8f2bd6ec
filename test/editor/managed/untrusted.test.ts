import { expect, test } from 'vitest';
import { MODEL } from '../../unit/managed/host';
import { useEditor, writeFiles } from '../harness';

const editor = useEditor({
  window: 'untrusted',
  copilot: false,
  async prepare({ user }) {
    const list = JSON.stringify({ version: 1, data: [MODEL] });
    await writeFiles(user, { 'globalStorage/manometer.manometer/managed-models.json': list });
  },
});

test('an untrusted workspace is offered no managed model, and cannot add one', async () => {
  expect(await editor.models('manometer')).toEqual([]);
  await editor.command('manometer.manageModel');
  await editor.notification('This workspace is not trusted, so Manometer only watches.');
});
