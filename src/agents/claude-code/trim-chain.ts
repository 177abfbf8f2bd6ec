import { without } from '../../trim/trimmer';
import { type Fields, fields, list } from '../narrow';

const LINKS = ['parentUuid', 'logicalParentUuid', 'leafUuid'];

/** Keeps the links between rows whole while some rows are left out. It must see the rows in file order. */
export class Chain {
  readonly #parents = new Map<unknown, unknown>();
  /** For a row that was left out, the row that takes its place as a parent. */
  readonly #standIns = new Map<unknown, unknown>();

  drop(row: Fields): void {
    this.#parents.set(row.uuid, row.parentUuid);
    this.#standIns.set(row.uuid, this.#resolve(row.parentUuid));
  }

  relink(row: Fields): Fields {
    this.#parents.set(row.uuid, row.parentUuid);
    const linked: Record<string, unknown> = { ...row };
    for (const link of LINKS) if (link in row) linked[link] = this.#resolve(row[link]);
    if (row.compactMetadata) linked.compactMetadata = this.#relinkPreserved(fields(row.compactMetadata));
    return linked;
  }

  #resolve(uuid: unknown): unknown {
    return this.#standIns.has(uuid) ? this.#standIns.get(uuid) : uuid;
  }

  /** A compaction names the rows before it that stay in the context, once by both ends and once as a list. */
  #relinkPreserved(metadata: Fields): Fields {
    if (!metadata.preservedSegment) return metadata;
    const [segment, messages] = [fields(metadata.preservedSegment), fields(metadata.preservedMessages)];
    const isKept = (uuid: unknown): boolean => !this.#standIns.has(uuid);
    const all = messages.uuids ? list(messages.uuids) : this.#between(segment.headUuid, segment.tailUuid);
    const kept = all.filter(isKept);
    // What hung from the first of them must hang from the summary, not from the history that it replaced.
    for (const uuid of all.slice(0, kept.length > 0 ? all.indexOf(kept[0]) : undefined)) {
      this.#standIns.set(uuid, segment.anchorUuid);
    }
    if (kept.length === 0) return without(metadata, 'preservedSegment', 'preservedMessages');
    const lists = { uuids: kept, allUuids: messages.allUuids && list(messages.allUuids).filter(isKept) };
    return {
      ...metadata,
      preservedSegment: { ...segment, headUuid: kept[0], tailUuid: kept.at(-1) },
      preservedMessages: messages.uuids && { ...messages, ...lists },
    };
  }

  #between(head: unknown, tail: unknown): unknown[] {
    const path = new Set([tail]);
    for (const uuid of path) if (uuid !== head && this.#parents.get(uuid)) path.add(this.#parents.get(uuid));
    return path.has(head) ? [...path].reverse() : [];
  }
}
