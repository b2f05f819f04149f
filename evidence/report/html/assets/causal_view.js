// A causal profile: a small plot for each target, all on one scale, so that the steepest is the best.

/**
 * Figures are in percent.
 * @typedef {{speedup: number, saved: number, fitted: number, experiments: number, interval?: [number, number],
 *            amdahl?: number}} CurvePoint
 * @typedef {{name: Name, source: string, share: string, decoy: boolean, points: CurvePoint[]}} TargetCurve
 * @typedef {{measures: {name: string, curves: TargetCurve[]}[]}} CausalSection
 */

const CURVE = {height: 190, left: 40, margin: 16, top: 6, bottom: 170};
const CURVES_AT_FIRST = 6;

/**
 * The range of time saved. A few wide intervals are cut off, or they would flatten every curve.
 * @param {TargetCurve[]} curves
 * @returns {[number, number]}
 */
function savingRange(curves) {
  const points = curves.flatMap((curve) => curve.points);
  const [least, most] = paddedRange([0, 5, ...points.flatMap(({saved, amdahl = 0}) => [saved, amdahl])]);
  const slack = (most - least) / 4;
  const bounds = points.flatMap((point) => point.interval || []);
  return [Math.max(least - slack, Math.min(least, ...bounds)), Math.min(most + slack, Math.max(most, ...bounds))];
}

/**
 * @param {Scale} x
 * @param {Scale} y
 * @param {[number, number]} range
 * @returns {SVGElement[]}
 */
function curveAxes(x, y, range) {
  const [left, right] = [x(0), x(100)];
  const levels = roundValues(...range).flatMap((value) => [
    shape("line", {class: value === 0 ? "zero" : "grid", x1: left, x2: right, y1: y(value), y2: y(value)}),
    shape("text", {x: left - 6, y: y(value) + 4, "text-anchor": "end"}, `${Number(value.toPrecision(3))}%`)]);
  const speedups = [0, 25, 50, 75, 100].map(
    (value) => shape("text", {x: x(value), y: CURVE.bottom + 16, "text-anchor": "middle"}, `${value}%`));
  return [...levels, ...speedups];
}

/**
 * @param {CurvePoint} point
 * @returns {string}
 */
function describeCurvePoint({speedup, saved, interval, experiments}) {
  const bounds = interval ? `${interval[0].toFixed(1)} to ${interval[1].toFixed(1)}` : "no interval";
  return `${speedup}% faster saves ${saved.toFixed(1)}% (${bounds}); experiments: ${experiments}`;
}

/**
 * @param {TargetCurve} curve
 * @param {[number, number]} range
 * @param {number} width
 * @returns {SVGElement}
 */
function curvePlot({points}, range, width) {
  const {height, left, margin, top, bottom} = CURVE;
  const x = linearScale(0, 100, left, width - margin);
  const unbounded = linearScale(...range, bottom, top);
  /** @type {Scale} */
  const y = (value) => Math.min(bottom, Math.max(top, unbounded(value)));
  /** @type {(classes: string, valueOf: (point: CurvePoint) => number) => SVGElement} */
  const line = (classes, valueOf) => {
    const corners = points.map((point) => `${x(point.speedup)},${y(valueOf(point))}`);
    return shape("polyline", {class: classes, points: [`${x(0)},${y(0)}`, ...corners].join(" ")});
  };

  const plot = shape("svg", {viewBox: `0 0 ${width} ${height}`});
  plot.append(...curveAxes(x, y, range));
  if (points[0].amdahl !== undefined) plot.append(line("amdahl", (point) => point.amdahl || 0));
  plot.append(line("fit", (point) => point.fitted));
  for (const point of points) {
    const at = x(point.speedup);
    if (point.interval) {
      const [y1, y2] = [y(point.interval[0]), y(point.interval[1])];
      plot.append(shape("line", {class: "whisker", x1: at, x2: at, y1, y2}));
    }
    const reading = describeCurvePoint(point);
    plot.append(shape("circle", {class: "point", cx: at, cy: y(point.saved), r: 3.5, "data-reading": reading}));
  }
  return plot;
}

/**
 * @param {TargetCurve} curve
 * @param {[number, number]} range
 * @returns {HTMLElement}
 */
function curveFigure(curve, range) {
  const facts = element("span", "", [curve.source, curve.share].filter(Boolean).join(" · "));
  if (curve.decoy) facts.prepend(element("b", "", "decoy"), " · ");
  const plot = readable(new FittedDrawing((width) => curvePlot(curve, range, width)), shortName(curve.name));
  return element("figure", curve.decoy ? "decoy" : "", element("figcaption", "", nameElement(curve.name), facts), plot);
}

/** @returns {HTMLElement} */
function curveLegend() {
  /** @type {(text: string, mark: SVGElement) => HTMLElement} */
  const key = (text, mark) => element("span", "curve-key", shape("svg", {viewBox: "0 0 20 10"}, mark), text);
  const across = {x1: 0, x2: 20, y1: 5, y2: 5};
  return element("span", "legend",
    key("measured", shape("circle", {class: "point", cx: 14, cy: 5, r: 4})),
    key("closest curve that never falls", shape("line", {class: "fit", ...across})),
    key("Amdahl's formula on the share, not measured", shape("line", {class: "amdahl", ...across})));
}

/**
 * The best targets and the decoys are shown, and the rest on request.
 * @param {CausalSection} section
 * @returns {Node[]}
 */
views.causal = ({measures}) => {
  const measure = element("select", "control", ...measures.map(({name}) => element("option", "", name)));
  measure.setAttribute("aria-label", "Measure");
  const figures = element("div", "curves");
  const more = element("div", "more");

  /** @param {boolean} showsAll */
  const draw = (showsAll) => {
    const {curves} = measures[measure.selectedIndex];
    const shown = curves.filter((curve, rank) => showsAll || rank < CURVES_AT_FIRST || curve.decoy);
    const range = savingRange(shown);
    figures.replaceChildren(...shown.map((curve) => curveFigure(curve, range)));
    const folded = curves.length - shown.length;
    more.replaceChildren(...(folded > 0 ? [control(`Show ${folded} more`, showRest)] : []));
  };
  const showRest = () => {
    draw(true);
    /** @type {HTMLElement} */ (figures.children[CURVES_AT_FIRST].lastChild).focus({preventScroll: true});
  };
  measure.addEventListener("change", () => draw(false));
  draw(false);
  const choice = measures.length > 1 ? measure : element("span", "note", measures[0].name);
  return [element("div", "toolbar", choice, curveLegend()), figures, more];
};
