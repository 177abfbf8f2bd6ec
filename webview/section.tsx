import type { ComponentChildren, VNode } from 'preact';

interface SectionProps {
  readonly id: string;
  readonly title: string;
  /** A few quiet words beside the title. */
  readonly aside?: string;
  readonly children: ComponentChildren;
}

export function Section({ id, title, aside, children }: SectionProps): VNode {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <div class="section-head">
        <h2 id={`${id}-title`}>{title}</h2>
        {aside && <span class="quiet">{aside}</span>}
      </div>
      {children}
    </section>
  );
}
