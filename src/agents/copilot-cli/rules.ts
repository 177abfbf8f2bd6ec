import type { AgentRules } from '../../engine/budget';
import { lookUpModel } from '../../engine/catalogue';
import type { Place } from '../agent';
import { share } from '../narrow';
import type { Conversation } from './conversation';

/** It compacts in the background at the first share of its prompt limit, and waits for that at the second. */
const THRESHOLDS = { COPILOT_BACKGROUND_COMPACTION_THRESHOLD: 0.8, COPILOT_BUFFER_EXHAUSTION_THRESHOLD: 0.95 };
/** Outside the long-context tier, GitHub serves Claude with this prompt limit whatever the model's window. */
const CLAUDE_PROMPT_LIMIT = 200_000;
const LIMIT_STEP = 8000;

/** Older logs state no limit. Their own compactions show it, to within one tool round. */
export function copilotCliRules(
  { thread, compactedAt }: Conversation,
  isLongContext: boolean,
  { env }: Place,
): AgentRules {
  const threshold = Math.min(...Object.entries(THRESHOLDS).map(([name, usual]) => share(Number(env[name])) ?? usual));
  const seen = compactedAt.get(thread.model);
  const inferred = seen && Math.floor(seen / threshold / LIMIT_STEP) * LIMIT_STEP;
  const usual = thread.model?.startsWith('claude') && !isLongContext ? CLAUDE_PROMPT_LIMIT : undefined;
  const contextWindow = inferred || usual;
  return {
    contextWindow,
    compactsAt({ window }) {
      const presumed =
        window.source === 'user' ? (contextWindow ?? lookUpModel(thread.model)?.contextWindow) : window.tokens;
      const limit = thread.stated.inputLimit ?? presumed;
      return limit ? { tokens: Math.ceil(limit * threshold), source: 'agent' } : undefined;
    },
  };
}
