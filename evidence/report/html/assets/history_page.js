// Puts the history's page together.

/** @type {{commits?: string, workloads: Workload[]}} */
const shownHistory = embedded("history");

/** @type {{drifts: string[][], accepted?: string[][], unchained: Record<string, string>}} */
const historyWording = embedded("history-wording");

/**
 * @param {Interval} [change]
 * @returns {string}
 */
function intervalText(change) {
  if (!change) return "";
  const [estimate, low, high] = [change.estimate, change.low, change.high].map(
    (ratio) => ratio === undefined ? "?" : formatChange(Number(percentOf(ratio).toFixed(2))));
  return change.low === change.high ? estimate : `${estimate} (${low} to ${high})`;
}

/**
 * @param {Workload} workload
 * @param {Point} point
 * @returns {string}
 */
function totalText({points}, point) {
  if (point.baseline !== undefined) {
    return `${intervalText(point.total)} since ${pointLabel(points[Number(point.origin)])}`;
  }
  const reason = point.unchained ? `not chained: ${historyWording.unchained[point.unchained]}` : "";
  return [point.origin === undefined ? "" : "a chain starts", reason].filter(Boolean).join("; ");
}

/**
 * @param {Workload} workload
 * @param {Point} point
 * @returns {string}
 */
function medianText({unit}, {median}) {
  return median === undefined ? "" : formatAmount(median, unit);
}

/**
 * @param {Point} point
 * @returns {string}
 */
function verdictText({unaffected, verdict, accepted}) {
  if (accepted && verdict === "pass") return "accepted";
  return unaffected ? "unaffected" : verdict || "";
}

/**
 * @param {Workload} workload
 * @param {Point} point
 * @returns {string}
 */
function pointReading(workload, point) {
  const against = point.baseline === undefined ? "" : ` against ${pointLabel(workload.points[point.baseline])}`;
  const facts = [
    point.step ? `Step ${intervalText(point.step)}${against}: ${verdictText(point)}` : "",
    totalText(workload, point),
    point.median === undefined ? "" : `${medianText(workload, point)} on ${point.machine || "an unknown machine"}`,
  ];
  return `${pointLabel(point)} ${point.title || ""}\n${facts.filter(Boolean).join(" · ")}`;
}

/**
 * @param {Workload} workload
 * @param {string} title
 * @param {HTMLElement[]} notes
 * @param {(width: number) => CommitPlot} plot
 * @returns {HTMLElement}
 */
function plotCard(workload, title, notes, plot) {
  const readingOf = (/** @type {number} */ index) => pointReading(workload, workload.points[index]);
  const drawing = new FittedDrawing((width) => plot(width).withReadings(readingOf));
  return element("section", "card", element("h3", "", title), ...notes, readable(drawing, title));
}

/**
 * Newest first, a page at a time.
 * @param {Workload} workload
 * @returns {HTMLElement}
 */
function commitsCard(workload) {
  const columns = [["Commit", "code"], ["Measured", "code"], ["Verdict", "verdict"], ["Median", "number"],
    ["Step", "amount"], ["Total", "amount"], ["", "text"]].map(([title, style]) => ({title, style}));
  const rest = [...workload.points];
  const body = element("tbody", "");
  const more = control("Show earlier commits", () => addRows(100));
  /** @param {number} count */
  const addRows = (count) => {
    for (const point of rest.splice(-count).reverse()) {
      const row = dataRow(columns, [pointLabel(point), (point.measured_at || "").slice(0, 10), verdictText(point),
        medianText(workload, point), intervalText(point.step), totalText(workload, point), point.title || ""]);
      body.appendChild(row).className = point.verdict || "";
    }
    more.hidden = rest.length === 0;
  };
  addRows(12);
  return element("section", "card commits", element("h3", "", "Commits"), dataTable(columns, body),
    element("div", "more", more));
}

/**
 * @param {Workload} workload
 * @returns {string[]} "drift", and "regression" if that is its newest verdict
 */
function alarmsOf({points, drifts}) {
  const newest = points.filter((point) => point.verdict).pop();
  const hasRegressed = newest !== undefined && newest.verdict === "regression";
  return [...(hasRegressed ? ["regression"] : []), ...(drifts.length > 0 ? ["drift"] : [])];
}

/**
 * @param {Workload} workload
 * @returns {HTMLElement[]}
 */
function workloadPage(workload) {
  const cards = [];
  if (workload.points.some((point) => point.total)) {
    const index = shownHistory.workloads.indexOf(workload);
    const findings = [...historyWording.drifts[index].map((sentence) => element("p", "finding", sentence)),
      ...((historyWording.accepted || [])[index] || []).map((sentence) => element("p", "note", sentence))];
    const key = element("p", "key", swatch("passed its gate", "var(--measured)"),
      swatch("undecided", "var(--inconclusive)"), swatch("caught by its gate", "var(--regression)"),
      "A ring starts a chain at 0%; the band is the interval.");
    const title = `Chained change in ${workload.metric}; ${workload.higher_is_better ? "higher" : "lower"} is better`;
    const inGitOrder = Boolean(shownHistory.commits);
    cards.push(plotCard(workload, title, [...findings, key], (width) => chainPlot(workload, inGitOrder, width)));
  }
  const machines = machinesOf(workload.points);
  if (machines.length > 0) {
    const note = element("p", "note", "These are not paired: they move with the machine and its load.");
    const key = element("p", "key",
      ...machines.map((name, number) => swatch(name, MACHINE_COLOURS[number % MACHINE_COLOURS.length])));
    cards.push(plotCard(workload, `Median ${workload.metric}`, [note, key], (width) => medianPlot(workload, width)));
  }
  return [element("div", "sections", ...cards, commitsCard(workload))];
}

/**
 * @param {Workload} workload
 * @returns {Entry}
 */
function workloadEntry(workload) {
  const {name, metric, points} = workload;
  const latest = points.filter((point) => point.baseline !== undefined).pop();
  const alarms = alarmsOf(workload);
  const label = metric === "wall_time" ? name : `${name} (${metric})`;
  return {
    name: label,
    verdict: alarms.length > 0 ? "regression" : "measured",
    heading: alarms.join(", "),
    needsAttention: alarms.length > 0,
    matches: (query) => label.toLowerCase().includes(query) || alarms.includes(query),
    cells: () => [String(points.length), trendLine(points, latest),
      latest ? intervalText(latest.total) : medianText(workload, points[points.length - 1])],
    page: () => workloadPage(workload),
  };
}

function showHistory() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const entries = shownHistory.workloads.map(workloadEntry);
  entries.sort((a, b) => Number(b.needsAttention) - Number(a.needsAttention));
  const columns = [{title: "Commits", style: "count number"}, {title: "Trend", style: "plot"},
    {title: "Chained change, or median", style: "total number"}];
  const listing = new Listing({noun: "workload", entries, columns, legend: ""});
  main.className = "history";
  main.append(listing.card, listing.page);
  listing.start();
}

offerThemes();
showHistory();
