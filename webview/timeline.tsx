import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { exactTokens, plural } from '../src/engine/format';
import { type PackedCalls, unpackCalls } from '../src/engine/packed-calls';
import type { Reading } from '../src/engine/reading';
import type { Call } from '../src/engine/thread';
import { Chart } from './chart';
import { eventChange, eventName, eventResult, joined, moment } from './event-text';
import { HEIGHT, layOut, MARGIN, nearest, type Point } from './plot';
import { Section } from './section';

interface TimelineProps {
  readonly reading: Reading;
  readonly packedCalls: PackedCalls;
}

interface ExplorerProps {
  readonly reading: Reading;
  readonly calls: readonly Call[];
}

/** The pointer takes an event's call when it is this close to the marker. */
const SNAP_PIXELS = 5;
const LEGEND = { reported: 'Reported', tail: 'Estimated', forecast: 'Forecast', marker: 'Event' };

export function Timeline({ reading, packedCalls }: TimelineProps): VNode {
  const calls = useMemo(() => unpackCalls(packedCalls), [packedCalls]);
  const { length } = calls;
  return (
    <Section id="timeline" title="Prompt size per call" aside={length > 0 ? plural(length, 'reported call') : ''}>
      {length > 0 ? (
        <Explorer reading={reading} calls={calls} />
      ) : (
        <p class="quiet">No call has reported its prompt size yet.</p>
      )}
    </Section>
  );
}

/** To the keyboard and to a screen reader, the chart is a slider over the calls. */
function Explorer({ reading, calls }: ExplorerProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  // A call's index, which stays put while calls are added. Undefined rests on the next request.
  const [cursor, setCursor] = useState<number>();
  useLayoutEffect(() => {
    const measure = (): void => setWidth(box.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, []);

  const { plot, points, chart, eventCalls } = useMemo(() => {
    const plot = layOut(reading, calls, width);
    const chart = width > 0 && <Chart plot={plot} reading={reading} calls={calls} width={width} />;
    const points = [...calls, plot.next];
    const eventCalls = reading.events.map(
      ({ callIndex }) => points.find(({ index }) => index >= callIndex)?.index ?? 0,
    );
    return { plot, chart, points, eventCalls };
  }, [reading, calls, width]);
  const position = nearest(points, cursor ?? plot.next.index);
  const point = points[position] ?? plot.next;
  const readout = describe(point, points[position - 1], point === plot.next, reading);

  const onKeyDown = (event: KeyboardEvent): void => {
    const [back, forth] = [points[position - 1] ?? point, points[position + 1] ?? point];
    const targets: Record<string, number | undefined> = {
      ArrowLeft: back.index,
      ArrowDown: back.index,
      ArrowRight: forth.index,
      ArrowUp: forth.index,
      Home: 0,
      End: plot.next.index,
      PageUp: eventCalls.findLast((index) => index < point.index) ?? 0,
      PageDown: eventCalls.find((index) => index > point.index) ?? plot.next.index,
    };
    const target = targets[event.key];
    if (target === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    setCursor(target < plot.next.index ? target : undefined);
  };
  const onPointerMove = ({ offsetX }: PointerEvent): void =>
    setCursor(eventCalls.find((index) => Math.abs(plot.x(index) - offsetX) < SNAP_PIXELS) ?? plot.x.invert(offsetX));

  return (
    <>
      <div
        ref={box}
        class="chart"
        style={{ height: `${HEIGHT}px` }}
        role="slider"
        tabIndex={0}
        aria-label="Calls. Arrow keys move by call, Page Up and Page Down by event."
        aria-valuemin={1}
        aria-valuemax={points.length}
        aria-valuenow={position + 1}
        aria-valuetext={readout}
        onKeyDown={onKeyDown}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setCursor(undefined)}
      >
        {chart}
        <svg class="cursor" width={width} height={HEIGHT} aria-hidden="true">
          <path d={`M${plot.x(point.index)},${MARGIN.top}V${plot.y(0)}`} />
          <circle cx={plot.x(point.index)} cy={plot.y(point.promptTokens)} r="4" />
        </svg>
      </div>
      <ul class="key quiet" aria-hidden="true">
        {Object.entries(LEGEND).map(([name, label]) => (
          <li key={name}>
            <svg width={name === 'marker' ? 10 : 18} height="10" aria-hidden="true">
              <path class={name} d={name === 'marker' ? 'M5,1l4,4l-4,4l-4,-4Z' : 'M1,5H17'} />
            </svg>
            {label}
          </li>
        ))}
      </ul>
      <p class="readout">{readout}</p>
    </>
  );
}

function describe(point: Point, previous: Point | undefined, isNext: boolean, { events }: Reading): string {
  const growth = point.promptTokens - (previous?.promptTokens ?? 0);
  const between = events.filter(
    ({ callIndex }) => callIndex <= point.index && callIndex > (previous?.index ?? point.index - 1),
  );
  return joined([
    `${isNext ? 'Next request: ~' : `Call ${exactTokens(point.index + 1)}: `}${plural(point.promptTokens, 'token')}`,
    previous && between.length === 0 && `${growth < 0 ? '−' : '+'}${exactTokens(Math.abs(growth))}`,
    moment(point.at),
    ...between.slice(-2).map((event) => `${eventName(event)} ${eventChange(event)}, ${eventResult(event)}`),
  ]);
}
