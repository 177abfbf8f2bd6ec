import path from 'node:path';
import type { Agent } from '../agent';
import { fields, text } from '../narrow';
import { COMPACTION, dataFolder, MESSAGES, readManifest, sibling } from './files';
import { createClineReader } from './reader';

/** Fields that the messages, the manifest and the compaction file each have. */
const SIGNATURES = [
  ['sessionId', 'updated_at', 'messages'],
  ['session_id', 'workspace_root', 'provider'],
  ['source_message_count', 'messages'],
];

export const cline: Agent = {
  id: 'cline',
  name: 'Cline',
  typicalOverheadTokens: 6000,
  recognizes: (row) => SIGNATURES.some((names) => names.every((name) => name in fields(row))),
  createReader: createClineReader,
  roots: (place) => [
    {
      dir: place.env.CLINE_SESSION_DATA_DIR || path.join(dataFolder(place), 'sessions'),
      enters: (names) => names.length === 1,
      isLog: ([, name]) => name?.endsWith(MESSAGES) ?? false,
    },
  ],
  cwdOf: (file) => text(readManifest(file).cwd),
  companions: (file) => [sibling(file, '.json'), sibling(file, COMPACTION)],
};
