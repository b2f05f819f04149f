// Each pair's change in the order measured, which shows drift, bursts of noise and any effect of going first.

/**
 * Changes are in percent. A point is a pair's number, its change, and the index of the arm that went first.
 * @typedef {{points: [number, number, number][], arms: string[], estimate: number, low?: number, high?: number,
 *            tolerance?: number, claimed?: boolean}} PairsSection
 */

const PAIRS = {width: 520, height: 230, left: 46, top: 24, bottom: 208};

/**
 * @param {string} classes
 * @param {number} y
 * @returns {SVGElement}
 */
function levelLine(classes, y) {
  return shape("line", {class: classes, x1: PAIRS.left, x2: PAIRS.width, y1: y, y2: y});
}

/**
 * @param {PairsSection} section
 * @returns {SVGElement[]}
 */
function pairsLegend(section) {
  const entries = section.arms.map((name, index) => {
    const x = PAIRS.left + 4 + 130 * index;
    return shape("g", {class: `arm-${index}`}, shape("circle", {class: "mark", cx: x, cy: 8, r: 3.5}),
      shape("text", {x: x + 9, y: 12}, `${name} first`));
  });
  if (section.tolerance === undefined) return entries;
  const x = PAIRS.left + 264;
  const dash = shape("line", {class: "limit", x1: x, x2: x + 18, y1: 8, y2: 8});
  return [...entries, dash, shape("text", {x: x + 24, y: 12}, section.claimed ? "claimed gain" : "tolerance")];
}

/**
 * @param {PairsSection} section
 * @returns {Node[]}
 */
views.pairs = (section) => {
  const {width, height, left, top, bottom} = PAIRS;
  const last = section.points[section.points.length - 1][0];
  const changes = section.points.map((point) => point[1]);
  const [low, high] = paddedRange([0, section.tolerance || 0, section.estimate, ...changes]);
  const x = linearScale(0.5, last + 0.5, left, width);
  const y = linearScale(low, high, bottom, top);
  const label = `${last} pairs around ${formatChange(section.estimate)}`;
  const plot = shape("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label});
  plot.append(...pairsLegend(section));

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
    plot.append(shape("circle", {class: `mark arm-${first}`, cx: x(number), cy: y(change), r: last > 100 ? 2 : 3.5},
      shape("title", {}, `Pair ${number}: ${formatChange(change)}`)));
  }
  return [plot];
};
