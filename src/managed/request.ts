import { fields, parseJson } from '../agents/narrow';
import type { Projected } from '../engine/layers/projection';
import type { Entry } from '../engine/thread';
import type { Block } from './blocks';
import { type HostMessage, type PartFactory, ROLE } from './parts';

export interface OutgoingMessage<Part> extends HostMessage<Part> {
  readonly content: Part[];
}

/**
 * The messages for a projection of `blocks`. What goes verbatim is the host's own part, signatures and all. The system
 * prompt goes in the user's role, because the stable API refuses its own.
 */
export function buildRequest<Part>(
  request: readonly Projected[],
  blocks: readonly Block<Part>[],
  make: PartFactory<Part>,
): OutgoingMessage<Part>[] {
  const messages: OutgoingMessage<Part>[] = [];
  let previous: Block<Part> | undefined;
  let pieces = '';
  for (const { entry, stored, index } of request) {
    const block = stored && blocks[index];
    const continues = block?.frame !== undefined && block.part === previous?.part;
    let part: Part;
    if (block?.frame) {
      pieces = (continues ? pieces : '') + block.frame[0] + entry.text + block.frame[1];
      part = make.text(pieces);
    } else {
      part = block && entry === stored ? block.part : partFor(entry, make);
    }
    const message = messages.at(-1);
    if (message && block && block.message === previous?.message) {
      if (continues) message.content.pop();
      message.content.push(part);
    } else {
      const role = block?.message.role === ROLE.assistant ? ROLE.assistant : ROLE.user;
      messages.push({ role, name: block?.message.name, content: [part] });
    }
    previous = block;
  }
  return messages;
}

function partFor<Part>(entry: Entry, make: PartFactory<Part>): Part {
  if (entry.kind === 'call') return make.call(entry.callId, entry.tool, fields(parseJson(entry.text)));
  return entry.kind === 'result' ? make.result(entry.callId, [make.text(entry.text)]) : make.text(entry.text);
}

/**
 * Anthropic caches only up to a mark, and Copilot sets none for a model of another vendor. These cover the system
 * prompt, which outlasts every batch, and the whole request.
 */
export function markForCache<Part>(messages: readonly OutgoingMessage<Part>[], make: PartFactory<Part>): void {
  for (const message of new Set([messages[0], messages.at(-1)])) {
    message?.content.push(make.data({ mimeType: 'cache_control', data: Buffer.from('ephemeral') }));
  }
}
