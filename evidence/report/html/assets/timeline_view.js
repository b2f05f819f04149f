// One repetition's lanes, with memory beneath them on the same axis of time. Dragging zooms in.

/**
 * Times are in nanoseconds. A span is its start, duration, depth, and the indices in `names` of its name and its
 * kind. A mark is its time and its text; a reading is a time and bytes.
 * @typedef {[number, number, number, number, number]} LaneSpan
 * @typedef {{name: string, depth: number, spans: LaneSpan[], marks: [number, string][]}} Lane
 * @typedef {{name: string, readings: [number, number][]}} MemoryCourse
 * @typedef {{duration: number, names: string[], lanes: Lane[], memory: MemoryCourse[]}} TimelineSection
 */

const LANES = {axis: 22, row: 20, gap: 6, memory: 90, pins: 9, letter: 6.6};

/** @type {Record<string, number>} */
const PHASE_HUES = {cpu_before: 212, queue_delay: 42, device: 145, cpu_after: 275};

class TimelinePlot {
  /** @param {TimelineSection} section */
  constructor(section) {
    this.section = section;
    this.whole = Math.max(section.duration, 1);
    this.from = 0;
    this.to = this.whole;
    this.width = 0;
    this.left = 0;
    this.svg = shape("svg", {class: "lanes"});
    this.selection = shape("rect", {class: "selection", y: 0, height: "100%"});
    this.listenForDrags();
  }

  /**
   * @param {number} width
   * @returns {SVGElement}
   */
  fit(width) {
    this.width = width;
    this.left = width < 600 ? 70 : 120;
    this.draw();
    return this.svg;
  }

  /**
   * @param {number} time
   * @returns {number} within the plot, even for a time outside it
   */
  x(time) {
    return linearScale(this.from, this.to, this.left, this.width)(Math.min(Math.max(time, this.from), this.to));
  }

  /**
   * Moves the range inside the timeline if need be.
   * @param {number} from
   * @param {number} length
   */
  show(from, length) {
    const shown = Math.min(Math.max(length, 20), this.whole);
    this.from = Math.min(Math.max(from, 0), this.whole - shown);
    this.to = this.from + shown;
    this.draw();
  }

  /** @returns {HTMLElement[]} */
  controls() {
    /** @type {[string, number, number][]} */
    const moves = [["Zoom in", 0.25, 0.5], ["Zoom out", -0.5, 2], ["Earlier", -0.5, 1], ["Later", 0.5, 1]];
    const buttons = moves.map(([label, shift, factor]) => control(label, () => {
      const length = this.to - this.from;
      this.show(this.from + shift * length, factor * length);
    }));
    return [...buttons, control("All", () => this.show(0, this.whole))];
  }

  listenForDrags() {
    /** @param {PointerEvent} event */
    const timeAt = (event) => {
      const box = this.svg.getBoundingClientRect();
      const x = Math.max(((event.clientX - box.left) / box.width) * this.width, this.left);
      return linearScale(this.left, this.width, this.from, this.to)(Math.min(x, this.width));
    };
    this.svg.addEventListener("pointerdown", (down) => {
      const anchor = timeAt(down);
      /** @param {PointerEvent} event */
      const rangeTo = (event) => [anchor, timeAt(event)].sort((a, b) => a - b);
      this.svg.onpointermove = (event) => {
        if (event.buttons === 0) return;
        // Not before it is a drag, or a click would no longer reach the span.
        if (Math.abs(event.clientX - down.clientX) > 4) this.svg.setPointerCapture(down.pointerId);
        const [from, to] = rangeTo(event);
        this.selection.setAttribute("x", String(this.x(from)));
        this.selection.setAttribute("width", String(this.x(to) - this.x(from)));
      };
      this.svg.onpointerup = this.svg.onpointercancel = (event) => {
        const [from, to] = rangeTo(event);
        this.svg.onpointermove = this.svg.onpointerup = this.svg.onpointercancel = null;
        this.selection.setAttribute("width", "0");
        if (event.type === "pointerup" && this.x(to) - this.x(from) > 12) this.show(from, to - from);
      };
    });
  }

  draw() {
    const rows = shape("g", {});
    let top = LANES.axis;
    for (const lane of this.section.lanes) {
      const pins = lane.marks.length > 0 ? LANES.pins : 0;
      const height = Math.max(pins + lane.depth * LANES.row, LANES.row) + LANES.gap;
      rows.append(this.heading(lane.name, top, this.left), this.pins(lane, top),
        this.spans(lane, top + pins + LANES.gap / 2));
      top += height;
    }
    for (const course of this.section.memory) {
      rows.append(this.heading(course.name, top, this.width), this.memory(course, top + LANES.row));
      top += LANES.memory + LANES.row + LANES.gap;
    }
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${top}`);
    this.svg.replaceChildren(...this.axis(top), rows, this.selection);
  }

  /**
   * @param {number} bottom
   * @returns {SVGElement[]}
   */
  axis(bottom) {
    const digits = Math.min(Math.ceil(Math.log10(this.to / (this.to - this.from))) + 3, 15);
    return roundValues(this.from, this.to, labelsAcross(this.width - this.left) - 1).flatMap((time) => {
      const x = this.x(time);
      const anchor = x > this.width - 40 ? "end" : "middle";
      return [shape("line", {class: "grid", x1: x, x2: x, y1: LANES.axis - 4, y2: bottom}),
        shape("text", {x, y: 12, "text-anchor": anchor}, formatAmount(time, "ns", digits))];
    });
  }

  /**
   * @param {string} name
   * @param {number} top
   * @param {number} room
   * @returns {SVGElement}
   */
  heading(name, top, room) {
    return shape("g", {},
      shape("line", {class: "grid", x1: 0, x2: this.width, y1: top, y2: top}),
      shape("text", {x: 0, y: top + 16, "data-reading": name}, fitted(name, room)));
  }

  /**
   * Of spans that share a pixel only the first is drawn, which bounds the work at any zoom.
   * @param {Lane} lane
   * @param {number} top
   * @returns {SVGElement}
   */
  spans(lane, top) {
    const group = shape("g", {});
    const drawnUpTo = new Array(lane.depth).fill(0);
    for (const [start, duration, depth, nameIndex, kindIndex] of lane.spans) {
      if (start > this.to || start + duration < this.from || this.x(start + duration) < drawnUpTo[depth]) continue;
      const x = this.x(start);
      const width = Math.max(this.x(start + duration) - x, 1);
      const y = top + depth * LANES.row;
      drawnUpTo[depth] = x + width;
      const name = this.section.names[nameIndex];
      const hint = `${name}: ${formatAmount(duration, "ns")}, from ${formatAmount(start, "ns", 6)}`;
      const box = shape("rect", {x, y, width, height: LANES.row - 1, class: width > 4 ? "wide" : "",
        "data-reading": hint});
      box.style.fill = spanColour(name, this.section.names[kindIndex]);
      group.append(shape("g", {class: "stretch"}, box,
        shape("text", {x: x + 4, y: y + 13.5}, fitted(name, width - 6))));
    }
    return group;
  }

  /**
   * @param {Lane} lane
   * @param {number} top
   * @returns {SVGElement}
   */
  pins(lane, top) {
    const group = shape("g", {});
    let lastX = 0;
    for (const [time, text] of lane.marks) {
      if (time < this.from || time > this.to || this.x(time) < lastX + 2) continue;
      lastX = this.x(time);
      group.append(shape("path", {class: "pin", d: `M${lastX - 4.5} ${top + 2}h9l-4.5 9z`,
        "data-reading": `${text} at ${formatAmount(time, "ns", 6)}`}));
    }
    return group;
  }

  /**
   * Each reading holds until the next. The axis starts at zero.
   * @param {MemoryCourse} course
   * @param {number} top
   * @returns {SVGElement}
   */
  memory({readings}, top) {
    const peak = readings.reduce((most, reading) => Math.max(most, reading[1]), 1);
    const bottom = top + LANES.memory;
    const y = linearScale(0, peak, bottom, top + 10);
    const steps = readings.map(([time, bytes]) => `H${this.x(time).toFixed(1)}V${y(bytes).toFixed(1)}`);
    const outline = `M${this.x(readings[0][0])} ${bottom}${steps.join("")}V${bottom}z`;
    const group = shape("g", {}, shape("path", {class: "resident", d: outline}));
    for (const bytes of [0, peak]) {
      group.append(shape("text", {x: this.left - 8, y: y(bytes) + 4, "text-anchor": "end"},
        formatAmount(bytes, "bytes")));
    }
    const visible = readings.filter(([time]) => time >= this.from && time <= this.to);
    for (const [time, bytes] of visible.length <= 300 ? visible : []) {
      group.append(shape("circle", {class: "mark arm-1", cx: this.x(time), cy: y(bytes), r: 3,
        "data-reading": `${formatAmount(bytes, "bytes", 5)} at ${formatAmount(time, "ns", 6)}`}));
    }
    return group;
  }
}

/**
 * @param {string} text
 * @param {number} width
 * @returns {string} as much as fits
 */
function fitted(text, width) {
  const room = Math.floor(width / LANES.letter);
  const letters = Array.from(text);
  if (letters.length <= room) return text;
  return room < 4 ? "" : `${letters.slice(0, room - 1).join("")}…`;
}

/**
 * @param {string} name
 * @param {string} kind zone, event, or a phase
 * @returns {string}
 */
function spanColour(name, kind) {
  if (kind === "event") return "var(--frame-still)";
  if (kind !== "zone") return `hsl(${PHASE_HUES[kind]} 62% var(--frame-light))`;
  const hue = Array.from(name).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7);
  return `hsl(${hue} 42% var(--frame-light))`;
}

/**
 * @param {TimelineSection} section
 * @returns {Node[]}
 */
views.timeline = (section) => {
  const plot = new TimelinePlot(section);
  const phases = section.names.includes("queue_delay") ? Object.keys(PHASE_HUES) : [];
  const legend = element("span", "legend", ...phases.map((phase) => swatch(phase, spanColour(phase, phase))));
  return [element("div", "toolbar lane-controls", ...plot.controls(), legend),
    readable(new FittedDrawing((width) => plot.fit(width)), "Lanes and memory over time")];
};
