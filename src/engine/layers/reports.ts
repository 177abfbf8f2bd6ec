/** A tool's result in all but its role, which is the user's: what a background task reports, or a file that changed. */
export interface Report {
  /** Stands in for the tool's name where no call is known. */
  readonly tool: 'task' | 'Read';
  readonly body: string;
  /** The call that started the task, where the report names it. */
  readonly callId: string | undefined;
  /** The same text around another body. An agent reads the envelope again when it resumes, so that has to stay. */
  withBody(body: string): string;
}

/** Each matches what stands before the body, the body, and what follows it. */
const ENVELOPES = [
  /^(\s*(?:<system-reminder>.{0,1000}?)?<task-notification>.{0,2000}?<result>)(.*)(<\/result>.*)$/s,
  /^(\s*<subagent_notification>.{0,200}?"completed":")(.*)("\}\}\s*<\/subagent_notification>\s*)$/s,
];

/** A file's path, and then its numbered lines. Attached instructions have no numbers. */
const LISTING = /^((?:\/|[A-Z]:\\)[^\n]*\n)(\d+\t.*)$/s;

export function reportIn(text: string): Report | undefined {
  const task = ENVELOPES.map((envelope) => envelope.exec(text)).find(Boolean);
  const [, start, body, end = ''] = task ?? LISTING.exec(text) ?? [];
  if (start === undefined || body === undefined) return undefined;
  const callId = /<tool-use-id>(.*?)</.exec(start)?.[1];
  // In a JSON string, the backslashes of a Windows path need their escapes.
  const spelled = (other: string): string => (start.endsWith('"') ? JSON.stringify(other).slice(1, -1) : other);
  return { tool: task ? 'task' : 'Read', body, callId, withBody: (other) => start + spelled(other) + end };
}
