// The one panel that tells what is pointed at, tapped or reached by a key. It is fixed to an edge of the screen, so it
// is in sight however long the page is.

class Readout {
  constructor() {
    this.content = element("div", "");
    const close = control("×", () => this.dismiss());
    close.setAttribute("aria-label", "Close");
    this.panel = element("aside", "readout", this.content, close);
    this.panel.setAttribute("role", "status");
    this.panel.tabIndex = -1;
    this.panel.hidden = true;
    /** @type {?HTMLElement} The control that keeps it open, if it was asked for by more than hovering. */
    this.holder = null;
    /** @type {?Element} */
    this.subject = null;
    document.body.append(this.panel);

    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, ({target}) => {
        const isInside = (/** @type {?Node} */ part) => part && part.contains(/** @type {Node} */ (target));
        if (this.holder && !isInside(this.holder) && !isInside(this.panel)) this.hide();
      });
    }
    document.addEventListener("keydown", (event) => event.key === "Escape" && this.dismiss());
  }

  /**
   * Hovering never replaces what is held, so that the pointer can travel to the panel.
   * @param {Element} subject is marked, and never covered
   * @param {(Node|string)[]} content
   * @param {?HTMLElement} holder null while hovering
   */
  show(subject, content, holder) {
    if (this.holder && !holder) return;
    this.hide();
    [this.subject, this.holder] = [subject, holder];
    subject.classList.add("current");
    this.content.replaceChildren(...content);
    this.panel.className = holder ? "readout held" : "readout";
    this.panel.hidden = false;
    const box = subject.getBoundingClientRect();
    const isCovered = box.bottom > this.panel.getBoundingClientRect().top;
    this.panel.classList.toggle("high", isCovered && box.top > innerHeight - box.bottom);
  }

  endHover() {
    if (!this.holder) this.hide();
  }

  hide() {
    if (this.subject) this.subject.classList.remove("current");
    this.holder = this.subject = null;
    this.panel.hidden = true;
  }

  dismiss() {
    if (this.holder && this.panel.contains(document.activeElement)) this.holder.focus({preventScroll: true});
    this.hide();
  }
}

const readout = new Readout();

/**
 * @param {Element} mark
 * @returns {{x: number, y: number}}
 */
function centreOf(mark) {
  const box = mark.getBoundingClientRect();
  return {x: box.left + box.width / 2, y: box.top + box.height / 2};
}

/**
 * @param {Element[]} marks
 * @param {(box: DOMRect) => number} distanceOf infinite for a mark that is no choice
 * @returns {Element|undefined}
 */
function nearestMark(marks, distanceOf) {
  const distances = marks.map((mark) => distanceOf(mark.getBoundingClientRect()));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return least < Infinity ? marks[distances.indexOf(least)] : undefined;
}

/**
 * A finger is wider than most marks, so one that is close counts as hit.
 * @param {Element[]} marks
 * @param {MouseEvent} event
 * @returns {Element|undefined}
 */
function markNear(marks, {clientX: x, clientY: y}) {
  const reach = 24;
  return nearestMark(marks, ({left, right, top, bottom}) => {
    const distance = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    return distance <= reach ? distance : Infinity;
  });
}

/**
 * Left and right go through the marks in their order; up and down go to the nearest in that direction.
 * @param {Element[]} marks
 * @param {Element} from one of them
 * @param {string} key
 * @returns {Element|undefined} nothing for a key that has no meaning here
 */
function markAfterKey(marks, from, key) {
  const at = marks.indexOf(from);
  /** @type {Record<string, number>} */
  const places = {ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - 10, PageDown: at + 10, Home: 0, End: Infinity};
  if (key in places) return marks[Math.min(Math.max(places[key], 0), marks.length - 1)];
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  const {x, y} = centreOf(from);
  return nearestMark(marks, ({left, right, top, bottom}) => {
    const ahead = ((top + bottom) / 2 - y) * (key === "ArrowDown" ? 1 : -1);
    return ahead > 1 ? ahead + Math.max(left - x, 0, x - right) / 20 : Infinity;
  }) || from;
}

/**
 * Makes a drawing one tab stop, whose marks are read by hovering, by a tap or with the arrow keys. A mark is an
 * element with `data-reading`, and with `data-code` if a name follows that text.
 * @param {HTMLElement} drawing
 * @param {string} label
 * @returns {HTMLElement} the drawing
 */
function readable(drawing, label) {
  const mostMarksToSearchOnHover = 1000;
  const marks = () => [...drawing.querySelectorAll("[data-reading]")];
  const hit = (/** @type {Event} */ {target}) => /** @type {Element} */ (target).closest("[data-reading]");
  /** @type {Element|undefined} */
  let chosen;
  /** @type {(mark: Element, holder: ?HTMLElement) => void} */
  const read = (mark, holder) => {
    const {reading = "", code} = /** @type {HTMLElement} */ (mark).dataset;
    readout.show(mark, code ? [reading, element("code", "whole", code)] : [reading], holder);
  };

  drawing.tabIndex = 0;
  drawing.setAttribute("role", "application");
  drawing.setAttribute("aria-label", `${label}. The arrow keys read it.`);
  drawing.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    const all = marks();
    const mark = hit(event) || (all.length <= mostMarksToSearchOnHover && markNear(all, event));
    if (mark) read(mark, null);
    else readout.endHover();
  });
  drawing.addEventListener("pointerleave", () => readout.endHover());
  drawing.addEventListener("click", (event) => {
    chosen = hit(event) || markNear(marks(), event);
    if (chosen) read(chosen, drawing);
    else readout.hide();
  });
  drawing.addEventListener("keydown", (event) => {
    const all = marks();
    const from = chosen && chosen.isConnected ? chosen : undefined;
    const next = all.length > 0 && markAfterKey(all, from || all[0], plainKey(event));
    if (!next) return;
    event.preventDefault();
    chosen = from || event.key === "End" ? next : all[0];
    chosen.scrollIntoView({block: "nearest"});
    read(chosen, drawing);
  });
  return drawing;
}
