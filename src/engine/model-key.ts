/** In order: each takes away or evens out one way in which hosts spell the same model. */
const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/^.*\//s, ''], // anthropic/…, models/…, a Bedrock ARN
  [/^([a-z-]+\.)+(?=[a-z])/, ''], // Bedrock: us.anthropic.…
  [/([[@].*|:batch|:free)$/s, ''], // Claude Code: …[1m]; Vertex: …@20250929; OpenRouter: …:free
  [/(?<=\d)p(?=\d)|[.:_ ]/g, '-'], // 4.5 and 4-5; Fireworks: v4p1; Ollama: gpt-oss:20b
  [/(-v\d-0|(?<=claude.*)-v\d)$/, ''], // Bedrock: …-v1:0
  [/-20\d\d-?\d\d-?\d\d$/, ''], // a snapshot's date
];
const MOST_CHARACTERS = 300;

/** The one name under which the catalogue lists a model, whichever way a log spells it. */
export function modelKey(model: string): string {
  const name = model.slice(-MOST_CHARACTERS).toLowerCase();
  return SPELLINGS.reduce((key, [pattern, replacement]) => key.replace(pattern, replacement), name);
}
