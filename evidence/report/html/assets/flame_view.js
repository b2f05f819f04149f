// A flame graph with zoom and search, plain or differential. Callers are above their callees.

/**
 * A node is its depth, an index into `names`, flags (1: the project's own code, 2: inlined) and its weight in the
 * baseline and the candidate. Each comes right after its caller, or after its elder sibling's callees.
 * @typedef {{names: string[], nodes: number[][], pruned: boolean, unit: string, differential: boolean}} FlameSection
 * @typedef {{name: string, depth: number, own: boolean, inlined: boolean, weights: number[], parent?: Frame,
 *            children: Frame[]}} Frame
 */

const FLAME = {rowHeight: 20, narrowestPercent: 0.15, narrowestLabelled: 2.5, more: "226 50 62", less: "40 120 240"};

/**
 * @param {FlameSection} section
 * @returns {Frame[]} the root first
 */
function framesOf(section) {
  /** @type {Frame[]} */
  const callers = [];
  return section.nodes.map(([depth, name, flags, ...weights]) => {
    const parent = callers[depth - 1];
    const [own, inlined] = [(flags & 1) > 0, (flags & 2) > 0];
    const frame = {name: section.names[name], depth, own, inlined, weights, parent, children: []};
    if (parent) parent.children.push(frame);
    callers[depth] = frame;
    return frame;
  });
}

/**
 * Warm for the project's own code, cool for the rest; a name always gets the same shade.
 * @param {string} name
 * @param {boolean} own
 * @returns {string}
 */
function tintOfName(name, own) {
  const shade = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 29, 0);
  return own ? `hsl(${14 + shade} 82% var(--frame-light))` : `hsl(${190 + shade} 32% var(--frame-light))`;
}

/**
 * @param {string} label
 * @param {string} tint
 * @returns {(Node|string)[]}
 */
function swatch(label, tint) {
  const square = element("span", "swatch");
  square.style.setProperty("--tint", tint);
  return [square, label];
}

class FlameGraph {
  /** @param {FlameSection} section */
  constructor(section) {
    this.section = section;
    this.frames = framesOf(section);
    this.root = this.frames[0];
    this.zoomed = this.root;
    this.arm = 1;
    this.query = "";
    this.largestChange = this.frames.reduce((most, {weights}) => Math.max(most, Math.abs(weights[1] - weights[0])), 0);
    this.canvas = element("div", "flame");
    this.detail = element("p", "flame-detail");
    this.matched = element("span", "note");
    this.resetButton = control("Reset zoom", () => this.zoom(this.root));
  }

  /** @returns {HTMLElement} */
  toolbar() {
    const search = searchBox("Search functions", (query) => {
      this.query = query;
      this.draw();
    });
    const widths = control("Widths: candidate", () => {
      this.arm = 1 - this.arm;
      widths.textContent = `Widths: ${this.arm === 1 ? "candidate" : "baseline"}`;
      this.zoom(this.root);
    });
    const legend = this.section.differential
      ? [...swatch("less", `rgb(${FLAME.less})`), ...swatch("more", `rgb(${FLAME.more})`)]
      : [...swatch("own code", tintOfName("", true)), ...swatch("libraries and system", tintOfName("", false))];
    const controls = this.section.differential ? [this.resetButton, widths] : [this.resetButton];
    return element("div", "toolbar", search, ...controls, this.matched, element("span", "legend", ...legend));
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    this.draw();
  }

  draw() {
    this.canvas.replaceChildren();
    for (let caller = this.zoomed.parent; caller; caller = caller.parent) {
      this.place(caller, 0, 100).classList.add("above");
    }
    this.canvas.style.height = `${(this.placeWithCallees(this.zoomed, 0, 100) + 1) * FLAME.rowHeight}px`;
    this.canvas.classList.toggle("searching", this.query !== "");
    this.resetButton.disabled = this.zoomed === this.root;
    this.matched.textContent = this.query ? `Matched: ${this.share(this.matchedWeight(this.root))}` : "";
    const pruned = this.section.pruned ? " The lightest frames are left out." : "";
    this.detail.textContent = `Point at a frame for its figures; click to zoom. Italics: inlined.${pruned}`;
  }

  /**
   * @param {Frame} frame
   * @param {number} left in percent
   * @param {number} width in percent
   * @returns {number} the greatest depth that was drawn
   */
  placeWithCallees(frame, left, width) {
    this.place(frame, left, width);
    let deepest = frame.depth;
    let at = left;
    for (const child of frame.children) {
      const childWidth = (width * child.weights[this.arm]) / frame.weights[this.arm];
      const visible = childWidth >= FLAME.narrowestPercent;
      if (visible) deepest = Math.max(deepest, this.placeWithCallees(child, at, childWidth));
      at += childWidth;
    }
    return deepest;
  }

  /**
   * @param {Frame} frame
   * @param {number} left in percent
   * @param {number} width in percent
   * @returns {HTMLElement}
   */
  place(frame, left, width) {
    const box = element("button", "frame", width >= FLAME.narrowestLabelled ? frame.name : "");
    box.setAttribute("aria-label", frame.name);
    box.classList.toggle("inlined", frame.inlined);
    box.classList.toggle("match", this.matches(frame));
    Object.assign(box.style, {left: `${left}%`, width: `${width}%`, top: `${frame.depth * FLAME.rowHeight}px`});
    box.style.setProperty("--tint", this.tint(frame));
    box.addEventListener("click", () => this.zoom(frame));
    for (const event of ["mouseenter", "focus"]) box.addEventListener(event, () => this.describe(frame));
    return this.canvas.appendChild(box);
  }

  /**
   * @param {Frame} frame
   * @returns {string}
   */
  tint(frame) {
    if (!this.section.differential) return tintOfName(frame.name, frame.own);
    const change = (frame.weights[1] - frame.weights[0]) / (this.largestChange || 1);
    return `rgb(${change > 0 ? FLAME.more : FLAME.less} / ${0.7 * Math.abs(change)})`;
  }

  /**
   * @param {Frame} frame
   * @returns {boolean}
   */
  matches(frame) {
    return this.query !== "" && frame !== this.root && frame.name.toLowerCase().includes(this.query);
  }

  /**
   * A match inside another counts once.
   * @param {Frame} frame
   * @returns {number}
   */
  matchedWeight(frame) {
    if (this.matches(frame)) return frame.weights[this.arm];
    return frame.children.reduce((sum, child) => sum + this.matchedWeight(child), 0);
  }

  /**
   * @param {number} weight
   * @returns {string}
   */
  share(weight) {
    return `${((100 * weight) / this.root.weights[this.arm]).toFixed(1)}%`;
  }

  /** @param {Frame} frame */
  describe(frame) {
    const {unit, differential} = this.section;
    const [before, after] = frame.weights;
    const change = `${after >= before ? "+" : ""}${formatAmount(after - before, unit)}`;
    const figures = differential
      ? `${formatAmount(before, unit)} → ${formatAmount(after, unit)} (${change})`
      : `${formatAmount(after, unit)}, ${this.share(after)} of all`;
    this.detail.replaceChildren(element("code", "", frame.name), `${figures}, with its callees`);
  }
}

/**
 * @param {FlameSection} section
 * @returns {Node[]}
 */
views.flame = (section) => {
  const graph = new FlameGraph(section);
  graph.draw();
  return [graph.toolbar(), graph.canvas, graph.detail];
};
