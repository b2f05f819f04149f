// Each pair's change in the order measured, which shows drift, bursts of noise and any effect of going first.

/**
 * Changes are in percent. A point is a pair's number, its change, and the index of the arm that went first.
 * @typedef {{points: [number, number, number][], arms: string[], estimate: number, low?: number, high?: number,
 *            tolerance?: number, claimed?: boolean}} PairsSection
 */

const PAIRS = {height: 212, left: 46, top: 6, bottom: 190};

/**
 * @param {PairsSection} section
 * @returns {HTMLElement}
 */
function pairsLegend({arms, tolerance, claimed}) {
  const entries = arms.map((name, index) => swatch(`${name} first`, `var(--arm-${index})`));
  if (tolerance !== undefined) entries.push(element("span", "swatch dashed", claimed ? "claimed gain" : "tolerance"));
  return element("p", "key", ...entries);
}

/**
 * @param {PairsSection} section
 * @param {number} width
 * @returns {SVGElement}
 */
function pairsPlot(section, width) {
  const {height, left, top, bottom} = PAIRS;
  /** @type {(classes: string, level: number) => SVGElement} */
  const levelLine = (classes, level) => shape("line", {class: classes, x1: left, x2: width, y1: level, y2: level});
  const last = section.points[section.points.length - 1][0];
  const changes = section.points.map((point) => point[1]);
  const [low, high] = paddedRange([0, section.tolerance || 0, section.estimate, ...changes]);
  const x = linearScale(0.5, last + 0.5, left, width);
  const y = linearScale(low, high, bottom, top);
  const plot = shape("svg", {viewBox: `0 0 ${width} ${height}`});

  for (const value of roundValues(low, high)) {
    plot.append(levelLine(value === 0 ? "zero" : "grid", y(value)),
      shape("text", {x: left - 6, y: y(value) + 4, "text-anchor": "end"}, formatChange(value)));
  }
  for (const number of roundValues(0.5, last + 0.4).filter(Number.isInteger)) {
    plot.append(shape("text", {x: x(number), y: bottom + 16, "text-anchor": "middle"}, String(number)));
  }
  if (section.low !== undefined && section.high !== undefined) {
    const from = Math.max(top, y(section.high));
    const to = Math.min(bottom, y(section.low));
    plot.append(shape("rect", {class: "band arm-1", x: left, width: width - left, y: from, height: to - from}));
  }
  plot.append(levelLine("centre arm-1", y(section.estimate)));
  if (section.tolerance !== undefined) plot.append(levelLine("limit", y(section.tolerance)));
  for (const [number, change, first] of section.points) {
    plot.append(shape("circle", {class: `mark arm-${first}`, cx: x(number), cy: y(change), r: last > 100 ? 2 : 3.5,
      "data-reading": `Pair ${number}: ${formatChange(change)}, ${section.arms[first]} first`}));
  }
  return plot;
}

views.pairs = (section) => [pairsLegend(section),
  readable(new FittedDrawing((width) => pairsPlot(section, width)), "Each pair's change")];
