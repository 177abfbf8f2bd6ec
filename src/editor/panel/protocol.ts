import * as v from 'valibot';
import type { Detail } from '../../engine/detail';
import type { Session } from '../../engine/session';

/** One line of the session switcher. */
export interface Choice {
  readonly key: string;
  readonly label: string;
}

/** All that the page shows. The editor sends it whole at each change. */
export interface PanelState {
  readonly choices: readonly Choice[];
  /** Absent while the panel follows the session that the user last wrote to. */
  readonly pickedKey?: string;
  readonly session?: Session;
  readonly canTrim: boolean;
  /** Always that of `session`. Absent until it has been read. */
  readonly detail?: Detail;
  /** Why there is no current detail. */
  readonly detailProblem?: string;
  readonly settingProblems: readonly string[];
}

const key = v.string();

/** All that the page can ask for. */
export const Action = v.variant('type', [
  v.object({ type: v.picklist(['ready', 'openSettings', 'showDemo', 'showLog']) }),
  v.object({ type: v.picklist(['compact', 'setModelLimits', 'undoCompaction']), key }),
  v.object({ type: v.literal('pick'), key: v.optional(key) }),
  v.object({ type: v.literal('showForgotten'), key, eventId: v.string() }),
  v.object({ type: v.literal('openItem'), key, entryId: v.string(), title: v.string() }),
]);
export type Action = v.InferOutput<typeof Action>;
