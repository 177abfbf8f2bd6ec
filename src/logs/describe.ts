import path from 'node:path';
import { takeReading } from '../engine/reading';
import { type Session, sessionKey } from '../engine/session';
import type { Settings } from '../engine/settings';
import type { CountText } from '../engine/sizing';
import type { Log } from './log-file';

export function describeLog(file: string, log: Log, settings: Settings, countText?: CountText): Session {
  const id = log.facts.id ?? path.parse(file).name;
  return {
    ...log.facts,
    key: sessionKey(log.agent.id, id),
    id,
    agent: log.agent.id,
    agentName: log.agent.name,
    mode: 'watched',
    file,
    updatedAt: log.modifiedAt,
    reading: takeReading(log.thread, { settings, rules: log.rules, countText }),
  };
}

/** The log's own session, and then those of the sub-agents that write into it. */
export function withSubagents(log: Log): Log[] {
  const { agent, modifiedAt, subagents = [] } = log;
  return [log, ...subagents.map((state) => ({ ...state, agent, modifiedAt }))];
}
