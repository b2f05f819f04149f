// A flame graph with zoom and search, plain or differential. Callers are above their callees. It is one tab stop.

const FLAME = {narrowest: 1.5, narrowestLabelled: 28, letter: 6.95, more: "226 50 62", less: "40 120 240"};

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
 * Leaves out the outer scopes that do not fit, since the end of a name says most.
 * @param {string} name
 * @param {number} width in pixels
 * @returns {string}
 */
function frameLabel(name, width) {
  if (width < FLAME.narrowestLabelled) return "";
  const room = (width - 7) / FLAME.letter;
  let start = 0;
  for (let at = 0, depth = 0; at < name.length && name.length - start > room; ++at) {
    if ("<‹({[".includes(name[at])) ++depth;
    if (">›)}]".includes(name[at])) --depth;
    if (depth === 0 && name.startsWith("::", at)) start = at + 2;
  }
  return name.slice(start);
}

class FlameGraph {
  /** @param {FlameSection} section */
  constructor(section) {
    this.section = section;
    this.frames = new FlameFrames(section);
    this.zoomed = this.frames.root;
    this.chosen = this.frames.root;
    this.arm = 1;
    this.width = 0;
    /** @type {Map<Frame, HTMLElement>} What is drawn; frames of one depth come from left to right. */
    this.boxes = new Map();
    /** @type {WeakMap<EventTarget, Frame>} */
    this.frameOfBox = new WeakMap();
    this.largestChange = this.frames.all.reduce(
      (most, {weights}) => Math.max(most, Math.abs(weights[1] - weights[0])), 0);
    this.matched = element("span", "note matched");
    this.matched.setAttribute("role", "status");
    this.resetButton = control("Reset zoom", () => this.zoomAndFocus(this.frames.root));
    this.canvas = element("div", "flame");
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", "Flame graph. The arrow keys move, Enter zooms in, and Escape out.");
    this.listen();
  }

  listen() {
    const frameAt = (/** @type {Event} */ {target}) => this.frameOfBox.get(/** @type {EventTarget} */ (target));
    let isTouch = false;
    this.canvas.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    this.canvas.addEventListener("pointerover", (event) => {
      const frame = frameAt(event);
      if (frame && event.pointerType !== "touch") readout.show(this.boxOf(frame), this.frames.describe(frame), null);
    });
    this.canvas.addEventListener("pointerleave", () => readout.endHover());
    // A finger cannot hover, so its first tap reads a frame and its second zooms.
    this.canvas.addEventListener("click", (event) => {
      const frame = frameAt(event);
      if (!frame) return readout.hide();
      if (!isTouch || readout.subject === event.target) this.zoom(frame);
      if (isTouch) this.choose(frame);
    });
    this.canvas.addEventListener("keydown", (event) => this.obey(event));
  }

  /** @returns {HTMLElement} */
  toolbar() {
    const search = searchBox("Search functions", (query) => {
      this.matched.textContent = this.frames.search(query);
      this.canvas.classList.toggle("searching", query !== "");
      for (const [frame, box] of this.boxes) box.classList.toggle("match", frame.function.matches);
    });
    search.addEventListener("keydown", (event) => event.key === "Enter" && this.goToHeaviestMatch());
    const widths = control("Widths: candidate", () => {
      this.arm = 1 - this.arm;
      widths.textContent = `Widths: ${this.arm === 1 ? "candidate" : "baseline"}`;
      this.zoom(this.frames.root);
    });
    const legend = this.section.differential
      ? [swatch("less", `rgb(${FLAME.less})`), swatch("more", `rgb(${FLAME.more})`)]
      : [swatch("own code", tintOfName("", true)), swatch("libraries and system", tintOfName("", false))];
    const controls = this.section.differential ? [this.resetButton, widths] : [this.resetButton];
    return element("div", "toolbar", search, ...controls, this.matched, element("span", "legend", ...legend));
  }

  goToHeaviestMatch() {
    const matches = this.frames.all.filter((frame) => frame.function.matches && frame.weights[this.arm] > 0);
    if (matches.length === 0) return;
    const heaviest = matches.reduce((a, b) => (b.weights[this.arm] > a.weights[this.arm] ? b : a));
    this.zoomAndFocus(this.boxes.has(heaviest) ? this.zoomed : heaviest);
    this.choose(heaviest);
  }

  /** @param {KeyboardEvent} event */
  obey(event) {
    const {root} = this.frames;
    const from = this.boxes.has(this.chosen) ? this.chosen : this.zoomed;
    const row = [...this.boxes.keys()].filter((frame) => frame.depth === from.depth);
    const callees = from.children.filter((frame) => this.boxes.has(frame));
    /** @type {Record<string, Frame|undefined>} */
    const moves = {
      ArrowUp: from.parent,
      ArrowDown: callees.sort((a, b) => b.weights[this.arm] - a.weights[this.arm])[0],
      ArrowLeft: row[row.indexOf(from) - 1],
      ArrowRight: row[row.indexOf(from) + 1],
      Home: root,
    };
    const key = plainKey(event);
    if (key === "Escape" && this.zoomed !== root) this.zoom(root);
    if (key === "Enter" || key === " ") this.zoom(from);
    else if (!(key in moves)) return;
    event.preventDefault();
    this.choose(moves[key] || from);
  }

  /** @param {Frame} frame one that is drawn */
  choose(frame) {
    const content = this.frames.describe(frame);
    if (frame !== this.zoomed) {
      content.unshift(control("Zoom", () => {
        this.zoomAndFocus(frame);
        this.choose(frame);
      }));
    }
    this.chosen = frame;
    this.boxOf(frame).scrollIntoView({block: "nearest"});
    readout.show(this.boxOf(frame), content, this.canvas);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = this.chosen = frame;
    readout.hide();
    this.draw(this.width);
  }

  /** @param {Frame} frame */
  zoomAndFocus(frame) {
    this.canvas.focus({preventScroll: true});
    this.zoom(frame);
  }

  /**
   * @param {Frame} frame one that is drawn
   * @returns {HTMLElement}
   */
  boxOf(frame) {
    return /** @type {HTMLElement} */ (this.boxes.get(frame));
  }

  /**
   * @param {number} width in pixels
   * @returns {HTMLElement}
   */
  draw(width) {
    this.width = width;
    this.boxes.clear();
    this.canvas.replaceChildren();
    for (let caller = this.zoomed.parent; caller; caller = caller.parent) {
      this.place(caller, 0, width).classList.add("above");
    }
    this.canvas.style.setProperty("--rows", String(this.placeWithCallees(this.zoomed, 0, width) + 1));
    this.resetButton.disabled = this.zoomed === this.frames.root;
    return this.canvas;
  }

  /**
   * @param {Frame} frame
   * @param {number} left
   * @param {number} width
   * @returns {number} the greatest depth that was drawn
   */
  placeWithCallees(frame, left, width) {
    this.place(frame, left, width);
    let deepest = frame.depth;
    let at = left;
    for (const child of frame.children) {
      const childWidth = (width * child.weights[this.arm]) / frame.weights[this.arm];
      if (childWidth >= FLAME.narrowest) deepest = Math.max(deepest, this.placeWithCallees(child, at, childWidth));
      at += childWidth;
    }
    return deepest;
  }

  /**
   * @param {Frame} frame
   * @param {number} left
   * @param {number} width
   * @returns {HTMLElement}
   */
  place(frame, left, width) {
    const name = shortName(frame.function.name);
    const box = element("div", "frame", frameLabel(name, width));
    box.setAttribute("role", "img");
    box.setAttribute("aria-label", name);
    box.classList.toggle("inlined", frame.inlined);
    box.classList.toggle("match", frame.function.matches);
    Object.assign(box.style, {left: `${(100 * left) / this.width}%`, width: `${(100 * width) / this.width}%`});
    box.style.setProperty("--depth", String(frame.depth));
    box.style.setProperty("--tint", this.section.differential ? this.tintOfChange(frame) : tintOfName(name, frame.own));
    this.boxes.set(frame, box);
    this.frameOfBox.set(box, frame);
    return this.canvas.appendChild(box);
  }

  /**
   * @param {Frame} frame
   * @returns {string}
   */
  tintOfChange({weights}) {
    const change = (weights[1] - weights[0]) / (this.largestChange || 1);
    return `rgb(${change > 0 ? FLAME.more : FLAME.less} / ${0.7 * Math.abs(change)})`;
  }
}

/**
 * @param {FlameSection} section
 * @returns {Node[]}
 */
views.flame = (section) => {
  const graph = new FlameGraph(section);
  const help = element("p", "note help",
    element("span", "with-mouse", "Point at a frame to read it, and click to zoom; or use the arrow keys and Enter."),
    element("span", "with-finger", "Tap a frame to read it, and again to zoom."),
    ` Italics: inlined.${section.pruned ? " The lightest frames are left out." : ""}`);
  return [graph.toolbar(), new FittedDrawing((width) => graph.draw(width)), help];
};
