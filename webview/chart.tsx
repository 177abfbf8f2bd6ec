import type { VNode } from 'preact';
import { exactTokens, shortTokens } from '../src/engine/format';
import type { Reading } from '../src/engine/reading';
import type { Call } from '../src/engine/thread';
import { Mark } from './mark';
import { HEIGHT, MARGIN, type Plot, pathThrough } from './plot';

interface ChartProps {
  readonly plot: Plot;
  readonly reading: Reading;
  readonly calls: readonly Call[];
  readonly width: number;
}

const PIXELS_PER_TICK = 90;
const PIXELS_PER_MARKER = 4;

/** The part of the timeline that does not move with the cursor. */
export function Chart({ plot, reading, calls, width }: ChartProps): VNode {
  const { x, y, next, ahead, lines } = plot;
  const [left, right, floor] = [MARGIN.left, width - MARGIN.right, y(0)];
  const last = calls.at(-1) ?? next;
  const reported = pathThrough(calls, plot);
  // Calls are numbered from 1 for people.
  const numbers = x.copy().domain(x.domain().map((index) => index + 1));
  const markers = new Map(
    reading.events
      .filter(({ callIndex }) => x(callIndex) >= left)
      .map((event) => [Math.round(x(event.callIndex) / PIXELS_PER_MARKER), event]),
  );
  return (
    <>
      <svg width={width} height={HEIGHT} aria-hidden="true">
        {y.ticks(4).map((tokens) => (
          <text key={tokens} x={left - 6} y={y(tokens)} dy="0.32em" text-anchor="end">
            {shortTokens(tokens)}
          </text>
        ))}
        {numbers
          .ticks(width / PIXELS_PER_TICK)
          .filter(Number.isInteger)
          .map((number) => (
            <text key={`call ${number}`} x={numbers(number)} y={floor + 16} text-anchor="middle">
              {exactTokens(number)}
            </text>
          ))}
        <path class="axis" d={`M${left},${MARGIN.top}V${floor}H${right}`} />
        <path class="area" d={`${reported}V${floor}H${left}Z`} />
        {lines.map(({ name, tokens, labelY }) => (
          <path key={name} class={`threshold ${name}`} d={`M${left},${y(tokens)}H${right}L${right + 8},${labelY}`} />
        ))}
        {[...markers.values()].map(({ id, callIndex, outcome, inferred }) => (
          <g
            key={`event ${id}`}
            class={`marker ${inferred ? 'inferred' : outcome}`}
            transform={`translate(${x(callIndex)})`}
          >
            <path class="stem" d={`M0,12V${floor}`} />
            <path class="head" d={outcome === 'failed' ? 'M-4,3l8,8m0,-8l-8,8' : 'M0,2l5,5l-5,5l-5,-5Z'} />
          </g>
        ))}
        <path class="reported" d={reported} />
        <path class="tail" d={pathThrough([last, next], plot)} />
        {ahead && <path class="forecast" d={pathThrough([next, ahead], plot)} />}
        <circle class="next" cx={x(next.index)} cy={y(next.promptTokens)} r="3.5" />
      </svg>
      {lines.map(({ name, tokens, labelY }) => (
        <span key={name} class="line-label" style={{ top: `${labelY}px` }}>
          <Mark name={name} passed={reading.tokens >= tokens} />
        </span>
      ))}
    </>
  );
}
