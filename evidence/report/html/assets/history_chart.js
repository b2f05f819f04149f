// One workload over commits: the chained change with its interval, and the medians of each machine.

/**
 * The members of these are described in history-1.schema.json.
 * @typedef {{estimate: number, low?: number, high?: number}} Interval
 * @typedef {{commit?: string, diff_sha256?: string, title?: string, measured_at?: string, machine?: string,
 *            verdict?: string, unaffected?: boolean, median?: number, step?: Interval, unchained?: string,
 *            baseline?: number, origin?: number, total?: Interval, accepted?: object}} Point
 * @typedef {{name: string, metric: string, unit: string, higher_is_better: boolean, points: Point[],
 *            drifts: {from: number, to: number, change: Interval}[]}} Workload
 */

const CHART = {left: 62, right: 14, top: 22, foot: 26, mostDots: 200};
const MACHINE_COLOURS = ["var(--measured)", "var(--inconclusive)", "var(--pass)", "var(--failed)", "var(--soft)"];

/**
 * @param {number} ratio
 * @returns {number}
 */
function percentOf(ratio) {
  return Math.round((ratio - 1) * 1e8) / 1e6;
}

/**
 * @param {Point} point
 * @returns {string}
 */
function pointLabel(point) {
  return point.commit ? point.commit.slice(0, 10) + (point.diff_sha256 ? "+" : "") : "no commit";
}

/** Axes for the points of one workload. One unit is a pixel, so text keeps its size on a narrow screen. */
class CommitPlot {
  /**
   * @param {Point[]} points
   * @param {number[]} values what must fit
   * @param {(value: number) => string} format
   * @param {{width: number, height: number}} frame
   */
  constructor(points, values, format, {width, height}) {
    const [low, high] = paddedRange(values);
    this.count = points.length;
    this.bottom = height - CHART.foot;
    this.x = linearScale(-0.5, points.length - 0.5, CHART.left, width - CHART.right);
    this.y = linearScale(low, high, this.bottom, CHART.top);
    this.svg = shape("svg", {viewBox: `0 0 ${width} ${height}`});
    for (const value of roundValues(low, high)) {
      const y = this.y(value);
      this.svg.append(shape("line", {class: value === 0 ? "zero" : "grid", x1: CHART.left, x2: width, y1: y, y2: y}),
        shape("text", {x: CHART.left - 6, y: y + 4, "text-anchor": "end"}, format(value)));
    }
    const stride = Math.ceil(points.length / Math.max(Math.floor((width - CHART.left) / 100), 1));
    for (let index = Math.floor((stride - 1) / 2); index < points.length; index += stride) {
      const {commit, measured_at: time = ""} = points[index];
      this.svg.append(shape("text", {x: this.x(index), y: this.bottom + 18, "text-anchor": "middle"},
        commit ? pointLabel(points[index]) : time.slice(0, 10)));
    }
  }

  /**
   * @param {number} index
   * @param {number} value
   * @returns {string} the coordinates, for a path
   */
  at(index, value) {
    return `${this.x(index).toFixed(1)},${this.y(value).toFixed(1)}`;
  }

  /**
   * @param {string} classes
   * @param {number} index
   * @param {number} value
   * @returns {SVGElement}
   */
  dot(classes, index, value) {
    const radius = this.count > 80 ? 3 : 4.5;
    return shape("circle", {class: `commit ${classes}`, cx: this.x(index), cy: this.y(value), r: radius});
  }

  /**
   * Gives each commit a column to point at.
   * @param {(index: number) => string} readingOf
   * @returns {SVGElement}
   */
  withReadings(readingOf) {
    const [width, height] = [this.x(1) - this.x(0), this.bottom - CHART.top];
    for (let index = 0; index < this.count; ++index) {
      this.svg.append(shape("rect", {class: "column", x: this.x(index - 0.5), y: CHART.top, width, height,
        "data-reading": readingOf(index)}));
    }
    return this.svg;
  }
}

/**
 * A point's total and its bounds, in percent.
 * @param {Point} point
 * @returns {number[]}
 */
function totalPercents({total}) {
  return total ? [total.estimate, total.low, total.high].map((ratio) => percentOf(Number(ratio))) : [];
}

/**
 * The points that a line joins. Commits in git's order follow each other, whatever each was compared with.
 * @param {Point[]} points
 * @param {boolean} inGitOrder
 * @returns {[number, number][]}
 */
function joinedPoints(points, inGitOrder) {
  const newestOfChain = new Map();
  return points.flatMap(({baseline, origin, diff_sha256: isDirty}, index) => {
    const previous = inGitOrder && !isDirty ? newestOfChain.get(origin) : baseline;
    if (!isDirty) newestOfChain.set(origin, index);
    return baseline === undefined ? [] : [/** @type {[number, number]} */ ([previous, index])];
  });
}

/**
 * @param {Workload} workload with at least one step
 * @param {boolean} inGitOrder
 * @param {number} width
 * @returns {CommitPlot}
 */
function chainPlot({points, drifts}, inGitOrder, width) {
  const frame = {width, height: 300};
  const plot = new CommitPlot(points, [-1, 1, ...points.flatMap(totalPercents)], formatChange, frame);
  for (const {from, to, change} of drifts) {
    const [left, right] = [plot.x(from), plot.x(to)];
    const [middle, height] = [Math.min((left + right) / 2, width - 40), plot.bottom - CHART.top];
    plot.svg.append(shape("rect", {class: "drifting", x: left, width: right - left, y: CHART.top, height}),
      shape("text", {class: "alarm", x: middle, y: CHART.top - 7, "text-anchor": "middle"},
        `drift ${formatChange(percentOf(change.estimate))}`));
  }
  let line = "";
  let band = "";
  for (const [from, to] of joinedPoints(points, inGitOrder)) {
    const [a, b] = [totalPercents(points[from]), totalPercents(points[to])];
    line += `M${plot.at(from, a[0])}L${plot.at(to, b[0])}`;
    band += `M${plot.at(from, a[1])}L${plot.at(to, b[1])}L${plot.at(to, b[2])}L${plot.at(from, a[2])}Z`;
  }
  plot.svg.append(shape("path", {class: "bounds", d: band}), shape("path", {class: "trace", d: line}));
  points.forEach((point, index) => {
    const kind = point.baseline === undefined ? "origin" : String(point.verdict);
    const standsOut = kind === "origin" || kind === "regression" || points.length <= CHART.mostDots;
    if (point.total && standsOut) plot.svg.append(plot.dot(kind, index, percentOf(point.total.estimate)));
  });
  return plot;
}

/**
 * @param {Point[]} points
 * @returns {string[]} the machines that gave a median, in the order of their colours
 */
function machinesOf(points) {
  return [...new Set(points.filter((point) => point.median !== undefined).map((point) => point.machine || "unknown"))];
}

/**
 * Medians are joined only within a machine.
 * @param {Workload} workload with at least one median
 * @param {number} width
 * @returns {CommitPlot}
 */
function medianPlot({points, unit}, width) {
  const medians = points.flatMap(({median}) => median === undefined ? [] : [median]);
  const frame = {width, height: 200};
  const plot = new CommitPlot(points, medians, (value) => formatAmount(value, unit, 4), frame);
  machinesOf(points).forEach((machine, number) => {
    const own = points.flatMap((point, index) =>
      point.median !== undefined && (point.machine || "unknown") === machine ? [[index, point.median]] : []);
    const path = own.map(([index, median]) => plot.at(index, median)).join("L");
    const group = shape("g", {}, shape("path", {class: "trace", opacity: 0.45, d: `M${path}`}));
    group.style.color = MACHINE_COLOURS[number % MACHINE_COLOURS.length];
    if (own.length <= CHART.mostDots) group.append(...own.map(([index, median]) => plot.dot("", index, median)));
    plot.svg.append(group);
  });
  return plot;
}

/**
 * A small line of the newest chain, or else of the medians. Its height is at least 4%, so that noise looks flat.
 * @param {Point[]} points
 * @param {Point|undefined} latest the newest point that a chain leads to
 * @returns {SVGElement}
 */
function trendLine(points, latest) {
  const values = points.flatMap((point) => {
    if (latest) return point.total && point.origin === latest.origin ? [point.total.estimate] : [];
    return point.median !== undefined && point.machine === points[points.length - 1].machine ? [point.median] : [];
  });
  const svg = shape("svg", {class: "trend", viewBox: "0 0 160 22", "aria-hidden": "true"});
  if (values.length < 2) return svg;
  const x = linearScale(0, values.length - 1, 1, 159);
  const y = linearScale(...paddedRange([...values, values[0] * 0.98, values[0] * 1.02]), 22, 0);
  const path = values.map((value, index) => `${x(index)},${y(value)}`).join("L");
  svg.append(shape("path", {class: "trace", d: `M${path}`}));
  return svg;
}
