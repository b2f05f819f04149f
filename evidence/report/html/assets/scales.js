// Numbers as text, axes, and an interval drawn against its tolerance.

/**
 * A change in percent, in which more is worse. A negative tolerance is a claimed gain.
 * @typedef {{estimate: number, tolerance: number, low?: number, high?: number}} Gate
 */

/**
 * Maps a value to a position.
 * @typedef {(value: number) => number} Scale
 */

/** @type {Record<string, [string, number][]>} */
const UNIT_STEPS = {
  ns: [[" ns", 1], [" µs", 1e3], [" ms", 1e6], [" s", 1e9]],
  bytes: [[" B", 1], [" KiB", 2 ** 10], [" MiB", 2 ** 20], [" GiB", 2 ** 30]],
  count: [["", 1], [" k", 1e3], [" M", 1e6], [" G", 1e9]],
};

/**
 * @param {number} value
 * @param {string} unit ns, bytes or count
 * @param {number} [digits]
 * @returns {string}
 */
function formatAmount(value, unit, digits = 3) {
  const steps = UNIT_STEPS[unit];
  const [suffix, factor] = steps.filter((step) => Math.abs(value) >= step[1]).pop() || steps[0];
  return `${Number((value / factor).toPrecision(digits))}${suffix}`;
}

/**
 * With three digits, trailing zeros included, as the tables have it.
 * @param {number} value
 * @param {string} unit ns, bytes or count
 * @returns {string}
 */
function formatFigure(value, unit) {
  const steps = UNIT_STEPS[unit];
  const rounded = Math.abs(Number(value.toPrecision(3)));
  const [suffix, factor] = steps.filter((step) => rounded >= step[1]).pop() || steps[0];
  const scaled = Number((value / factor).toPrecision(3));
  const isWhole = value === 0 || Math.abs(scaled) >= 100 || (unit !== "ns" && factor === 1 && Number.isInteger(value));
  return `${isWhole ? scaled : scaled.toPrecision(3)}${suffix}`;
}

/**
 * @param {number} percent
 * @returns {string}
 */
function formatChange(percent) {
  return `${percent > 0 ? "+" : ""}${Number(percent.toPrecision(3))}%`;
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} from the position of `low`
 * @param {number} to the position of `high`
 * @returns {Scale}
 */
function linearScale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

/**
 * The range of some numbers, with a margin that keeps it from being empty.
 * @param {number[]} values
 * @returns {[number, number]}
 */
function paddedRange(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const margin = Math.max((high - low) * 0.08, Math.abs(high) * 0.001) || 1;
  return [low - margin, high + margin];
}

/**
 * Round values between two others.
 * @param {number} low
 * @param {number} high
 * @param {number} [steps] at most so many lie between the two
 * @returns {number[]}
 */
function roundValues(low, high, steps = 6) {
  const magnitude = 10 ** Math.floor(Math.log10((high - low) / steps));
  const step = magnitude * ([1, 2, 5].find((factor) => (high - low) / (factor * magnitude) <= steps) || 10);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, index) => (first + index) * step);
}

/**
 * An axis for changes, from 0 to 100 in position. It is linear near zero and logarithmic beyond, so that one large
 * change does not hide the small ones.
 * @param {Gate[]} gates
 * @returns {Scale}
 */
function changeScale(gates) {
  /** @param {number} percent */
  const squeeze = (percent) => Math.asinh(percent / 3);
  const marks = gates.flatMap(
    ({estimate, low = 0, high = 0, tolerance}) => [estimate, low, high, tolerance, Math.min(-tolerance, 0)]);
  const position = linearScale(...paddedRange(marks.map(squeeze)), 0, 100);
  return (percent) => position(squeeze(percent));
}

/**
 * @param {number} width in pixels
 * @returns {number} how many labels fit along an axis
 */
function labelsAcross(width) {
  return Math.min(Math.max(width / 75, 3), 8);
}

/**
 * @param {string} classes
 * @param {number} from in percent of the parent's width
 * @param {number} [to]
 * @returns {HTMLElement}
 */
function placed(classes, from, to) {
  const mark = element("span", classes);
  mark.style.left = `${from}%`;
  if (to !== undefined) mark.style.width = `${to - from}%`;
  return mark;
}

/**
 * @param {Scale} scale from `changeScale`
 * @returns {HTMLElement}
 */
function changeTicks(scale) {
  const ticks = element("div", "ticks");
  /** @type {number[]} */
  const taken = [];
  for (const percent of [0, 2, 10, 50, 5, 20, 100, 1, 500, 0.5].flatMap((size) => [size, -size])) {
    const position = scale(percent);
    if (position < 3 || position > 97 || taken.some((other) => Math.abs(other - position) < 13)) continue;
    taken.push(position);
    ticks.appendChild(placed("", position)).append(formatChange(percent));
  }
  return ticks;
}

/**
 * A missing bound is drawn as a dotted line to the edge.
 * @param {Gate} gate
 * @param {Scale} scale from `changeScale`
 * @returns {HTMLElement}
 */
function intervalTrack(gate, scale) {
  const bounded = gate.low !== undefined && gate.high !== undefined;
  const from = gate.low === undefined ? 0 : scale(gate.low);
  const to = gate.high === undefined ? 100 : scale(gate.high);
  return element("div", "track", placed("tolerated", 0, scale(gate.tolerance)), placed("zero", scale(0)),
    placed(bounded ? "span" : "span unbounded", from, to), placed("dot", scale(gate.estimate)));
}
