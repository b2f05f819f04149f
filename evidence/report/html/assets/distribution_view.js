// Each arm's values on one axis: a dot for each, a density where there are enough, and the median.

/**
 * `values` are sorted; of many, evenly spaced quantiles stand in for them.
 * @typedef {{name: string, count: number, median: number, values: number[]}} ArmValues
 */

const DISTRIBUTION = {height: 230, axis: 208, fewestForDensity: 12};

/**
 * @param {number[]} sorted
 * @param {number} fraction
 * @returns {number}
 */
function quantile(sorted, fraction) {
  return sorted[Math.round(fraction * (sorted.length - 1))];
}

/**
 * The arm's extremes, unless they lie so far out that the bulk would become a line.
 * @param {number[]} sorted
 * @returns {number[]}
 */
function visibleExtremes(sorted) {
  const low = quantile(sorted, 0.1);
  const high = quantile(sorted, 0.9);
  const near = sorted.filter((value) => value >= low - 2 * (high - low) && value <= high + 2 * (high - low));
  return [near[0], near[near.length - 1]];
}

/**
 * A Gaussian kernel density, with Silverman's bandwidth, as a closed path.
 * @param {number[]} positions sorted
 * @param {{floor: number, width: number, height: number}} box
 * @returns {string}
 */
function densityPath(positions, {floor, width, height}) {
  const spread = (quantile(positions, 0.75) - quantile(positions, 0.25)) / 1.34;
  const bandwidth = Math.max(3, 0.9 * spread * positions.length ** -0.2);
  const xs = Array.from({length: Math.floor(width / 2) + 1}, (_, index) => 2 * index);
  const densities = xs.map((x) => positions.reduce((sum, at) => sum + Math.exp(-0.5 * ((x - at) / bandwidth) ** 2), 0));
  const peak = Math.max(...densities);
  const outline = xs.map((x, index) => `L${x} ${(floor - (densities[index] / peak) * height).toFixed(1)}`);
  return `M0 ${floor}${outline.join("")}V${floor}Z`;
}

/**
 * @param {ArmValues} arm
 * @param {{x: Scale, top: number, width: number, height: number}} row
 * @returns {SVGElement[]}
 */
function armMarks(arm, {x, top, width, height}) {
  const floor = top + height - 24;
  const positions = arm.values.map(x);
  const inside = positions.filter((at) => at >= 0 && at <= width);
  const beyond = Math.round(100 * (1 - inside.length / positions.length));
  const facts = `  ${arm.count} values`;
  const outside = inside.length < positions.length ? `; about ${Math.max(beyond, 1)}% lie off the axis` : "";
  const radius = inside.length > 40 ? 1.5 : 3;
  const marks = inside.map((at, index) =>
    shape("circle", {class: "mark", cx: at, cy: floor + 6 + ((index * 0.618) % 1) * 10, r: radius}));
  if (positions.length >= DISTRIBUTION.fewestForDensity) {
    marks.push(shape("path", {class: "density", d: densityPath(positions, {floor, width, height: height - 46})}));
  }
  return [
    ...marks,
    shape("line", {class: "centre", x1: x(arm.median), x2: x(arm.median), y1: top + 20, y2: floor + 2}),
    shape("text", {x: 0, y: top + 12}, shape("tspan", {class: "name"}, arm.name), facts + outside),
  ];
}

/**
 * @param {{unit: string, arms: ArmValues[]}} section
 * @param {number} width
 * @returns {SVGElement}
 */
function distributionPlot({unit, arms}, width) {
  const {height, axis} = DISTRIBUTION;
  const [low, high] = paddedRange(arms.flatMap((arm) => visibleExtremes(arm.values)));
  const x = linearScale(low, high, 0, width);
  const label = arms.map((arm) => `${arm.name}, run alone: median ${formatAmount(arm.median, unit)}`).join("; ");
  const plot = shape("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label});
  for (const value of roundValues(low, high, labelsAcross(width))) {
    if (x(value) < 12 || x(value) > width - 12) continue;
    plot.append(shape("line", {class: "grid", x1: x(value), x2: x(value), y1: 18, y2: axis}),
      shape("text", {x: x(value), y: axis + 16, "text-anchor": "middle"}, formatAmount(value, unit, 5)));
  }
  const rowHeight = axis / arms.length;
  arms.forEach((arm, index) => {
    const marks = armMarks(arm, {x, width, top: index * rowHeight, height: rowHeight});
    plot.append(shape("g", {class: index === arms.length - 1 ? "arm-1" : "arm-0"}, ...marks));
  });
  return plot;
}

views.distribution = (section) => [new FittedDrawing((width) => distributionPlot(section, width))];
