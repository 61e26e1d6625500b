// Text reaches the page only as text nodes; the server's policy forbids parsing strings as HTML.

export type Child = Node | string | false | undefined;

export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, ...children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T =>
  document.getElementById(id) as T;

export function button(label: string, title: string, action: () => void): HTMLButtonElement {
  return Object.assign(el("button", "", label), { title, onclick: action });
}

export function link(element: HTMLElement, action: () => void): void {
  element.classList.add("link");
  element.onclick = action;
}

export function press(element: HTMLElement, isOn: boolean): HTMLElement {
  element.setAttribute(element.role === "tab" ? "aria-selected" : "aria-pressed", String(isOn));
  return element;
}

export function swatch(colour: string): HTMLElement {
  const element = el("i", "swatch");
  element.style.background = colour;
  return element;
}

/** A message and what to do about it. */
export const advice = (className: string, text: string, hint: string): HTMLElement =>
  el("div", `advice ${className}`, el("span", "", text), hint && el("code", "", hint));

export const facts = (pairs: [string, Child][]): HTMLElement =>
  el("dl", "", ...pairs.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)]));

/** A bar that is filled to `share`. */
export function meter(share: number, className = ""): HTMLElement {
  const filled = el("i", className);
  filled.style.width = `${100 * share}%`;
  return el("span", "meter", filled);
}

/** Returns a test that is true whenever its arguments differ from those of the call before. */
export function changes(): (...values: unknown[]) => boolean {
  let before: unknown[] | undefined;
  return (...values) => {
    const isSame = before?.length === values.length && values.every((v, i) => v === before?.[i]);
    before = values;
    return !isSame;
  };
}

/** Follow a pointer that has gone down until it is released. */
export function drag(
  down: PointerEvent,
  move: (event: PointerEvent) => void,
  end?: (hasMoved: boolean) => void,
): void {
  const target = down.currentTarget as HTMLElement;
  let hasMoved = false;
  const onMove = (event: PointerEvent): void => {
    hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 3;
    if (hasMoved) move(event);
  };
  const stop = new AbortController();
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", onMove, stop);
  for (const name of ["pointerup", "pointercancel"]) {
    target.addEventListener(
      name,
      () => {
        stop.abort();
        end?.(hasMoved);
      },
      stop,
    );
  }
}

/** A wheel's movement in pixels, whichever unit the browser reports. */
export function wheelPixels(event: WheelEvent): [number, number] {
  const unit = [1, 30, 400][event.deltaMode];
  return [event.deltaX * unit, event.deltaY * unit];
}

/** A scrollbar of our own, since a browser's cannot span millions of rows. */
export class Scrollbar {
  private readonly thumb = el("div");
  private readonly track = el("div", "scrollbar", this.thumb);
  private most = 0;

  constructor(parent: HTMLElement, scroll: (position: number) => void) {
    parent.append(this.track);
    this.track.onpointerdown = (down) => {
      const track = this.track.getBoundingClientRect(),
        thumb = this.thumb.getBoundingClientRect();
      const grip = down.target === this.thumb ? down.clientY - thumb.top : thumb.height / 2;
      const move = (event: PointerEvent): void =>
        scroll(
          Math.round(
            ((event.clientY - grip - track.top) / (track.height - thumb.height)) * this.most,
          ),
        );
      move(down);
      drag(down, move);
    };
  }

  show(position: number, visible: number, total: number): void {
    this.most = total - visible;
    this.track.hidden = this.most <= 0;
    const share = position / this.most,
      size = `max(24px, ${(100 * visible) / total}%)`;
    this.thumb.style.height = size;
    this.thumb.style.top = `calc((100% - ${size}) * ${share})`;
  }
}
