import { createHash } from 'node:crypto';
import { type Fields, text } from '../narrow';

/** A skill's text is logged once. Later rows, of any agent in the log, name it by its hash. */
export class SkillTexts {
  readonly #byId = new Map<unknown, string>();

  /** The data of a `skill.…` row, with its text in `content`. */
  resolve(data: Fields): Fields {
    const own = text(data.content);
    if (own !== undefined) this.#byId.set(`sha256:${createHash('sha256').update(own).digest('hex')}`, own);
    return { ...data, content: own ?? [text(data.prefix), this.#byId.get(data.contentId), text(data.suffix)].join('') };
  }
}
