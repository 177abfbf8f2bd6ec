import { imageDimensionsFromData } from 'image-dimensions';
import { oneLine } from '../engine/format';
import type { ImageSize } from '../engine/thread';

/** Narrowing for log data, field by field: one odd field must not cost the rest of its row. */
export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};
/** A JPEG's size follows its metadata, which can be this long. */
const IMAGE_HEADER_CHARACTERS = 131_072;
const TYPICAL_SCREENSHOT: ImageSize = { width: 1280, height: 800 };

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** A positive whole number. Zero is unknown, as it is in every agent's usage. */
export function amount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : undefined;
}

/** A fraction above 0, up to 1. */
export function share(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && value <= 1 ? value : undefined;
}

/** Milliseconds since the epoch, from that or from an ISO date. */
export function time(value: unknown): number | undefined {
  return amount(typeof value === 'string' ? Date.parse(value) : value);
}

/** Undefined for anything that is not JSON. */
export function parseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** Takes base64, with or without the head of a data URL. */
export function imageSize(data: string | undefined): ImageSize {
  const base64 = (data ?? '').slice(0, IMAGE_HEADER_CHARACTERS).replace(/^data:[^,]*,/, '');
  const { width, height } = imageDimensionsFromData(Buffer.from(base64, 'base64')) ?? TYPICAL_SCREENSHOT;
  return { width, height };
}

/** The opening of a message, on one line. Undefined where it has no words. */
export function titleFrom(message: string | undefined): string | undefined {
  return oneLine(message ?? '') || undefined;
}
