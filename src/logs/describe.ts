import path from 'node:path';
import { takeReading } from '../engine/reading';
import { type Session, sessionKey } from '../engine/session';
import type { Settings } from '../engine/settings';
import type { CountText } from '../engine/sizing';
import type { Log } from './log-file';

function idOfLog(file: string, { facts }: Log): string {
  return facts.id ?? path.parse(file).name;
}

export function keyOfLog(file: string, log: Log): string {
  return sessionKey(log.agent.id, idOfLog(file, log));
}

export function describeLog(file: string, log: Log, settings: Settings, countText?: CountText): Session {
  return {
    ...log.facts,
    key: keyOfLog(file, log),
    id: idOfLog(file, log),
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
