// Puts the history's page together. The address's fragment, as in #workload-3, names the workload that is open.

/** @type {{commits?: string, workloads: Workload[]}} */
const shownHistory = embedded("history");

/** @type {{drifts: string[][], unchained: Record<string, string>}} */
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
function verdictText({unaffected, verdict}) {
  return unaffected ? "unaffected" : verdict || "";
}

/**
 * @param {Workload} workload
 * @param {Point} point
 * @returns {(Node|string)[]}
 */
function pointReadout(workload, point) {
  const against = point.baseline === undefined ? "" : ` against ${pointLabel(workload.points[point.baseline])}`;
  const facts = [
    point.step ? `Step ${intervalText(point.step)}${against}: ${verdictText(point)}` : "",
    totalText(workload, point),
    point.median === undefined ? "" : `${medianText(workload, point)} on ${point.machine || "an unknown machine"}`,
  ];
  return [element("code", "", pointLabel(point)), ` ${point.title || ""}`, element("br", ""),
    facts.filter(Boolean).join(" · ")];
}

/**
 * @param {[string, string][]} entries a colour and its meaning
 * @returns {HTMLElement}
 */
function colourKey(entries) {
  return element("p", "key", ...entries.flatMap(([colour, meaning]) => {
    const swatch = element("span", "swatch");
    swatch.style.setProperty("--tint", colour);
    return [swatch, meaning];
  }));
}

/**
 * @param {Workload} workload
 * @param {string} title
 * @param {HTMLElement[]} notes
 * @param {CommitPlot} plot
 * @returns {HTMLElement}
 */
function plotCard(workload, title, notes, plot) {
  const readout = element("p", "readout", ...pointReadout(workload, workload.points[workload.points.length - 1]));
  plot.onPoint((index) => readout.replaceChildren(...pointReadout(workload, workload.points[index])));
  return element("section", "card", element("h3", "", title), ...notes, plot.svg, readout);
}

/**
 * @param {string[]} titles
 * @param {HTMLElement} body
 * @returns {HTMLElement}
 */
function scrollingTable(titles, body) {
  const head = element("thead", "", element("tr", "", ...titles.map((title) => element("th", "", title))));
  return element("div", "scroll", element("table", "", head, body));
}

/**
 * Newest first, a page at a time.
 * @param {Workload} workload
 * @returns {HTMLElement}
 */
function commitsCard(workload) {
  const rest = [...workload.points];
  const body = element("tbody", "");
  const more = control("Show earlier commits", () => addRows(100));
  /** @param {number} count */
  const addRows = (count) => {
    body.append(...rest.splice(-count).reverse().map((point) => element("tr", point.verdict || "",
      element("td", "code", pointLabel(point)), element("td", "code", (point.measured_at || "").slice(0, 10)),
      element("td", "verdict", verdictText(point)), element("td", "", medianText(workload, point)),
      element("td", "", intervalText(point.step)), element("td", "", totalText(workload, point)),
      element("td", "text", point.title || ""))));
    more.hidden = rest.length === 0;
  };
  addRows(12);
  more.classList.add("more");
  return element("section", "card commits", element("h3", "", "Commits"),
    scrollingTable(["Commit", "Measured", "Verdict", "Median", "Step", "Total", ""], body), more);
}

/**
 * @param {number} index
 * @param {number} width of a card's content
 * @returns {HTMLElement[]}
 */
function workloadPage(index, width) {
  const workload = shownHistory.workloads[index];
  const cards = [];
  if (workload.points.some((point) => point.total)) {
    const findings = historyWording.drifts[index].map((sentence) => element("p", "finding", sentence));
    const key = colourKey([["var(--measured)", "passed its gate"], ["var(--inconclusive)", "undecided"],
      ["var(--regression)", "caught by its gate"]]);
    key.append(". A ring starts a chain at 0%; the band is the interval.");
    const title = `Chained change in ${workload.metric}; ${workload.higher_is_better ? "higher" : "lower"} is better`;
    const plot = chainPlot(workload, Boolean(shownHistory.commits), width);
    cards.push(plotCard(workload, title, [...findings, key], plot));
  }
  const machines = machinesOf(workload.points);
  if (machines.length > 0) {
    const note = element("p", "note", "These are not paired: they move with the machine and its load.");
    const key = colourKey(machines.map((name, number) => [MACHINE_COLOURS[number % MACHINE_COLOURS.length], name]));
    cards.push(plotCard(workload, `Median ${workload.metric}`, [note, key], medianPlot(workload, width)));
  }
  return [element("h2", "case-title", element("span", "", workload.name)),
    element("div", "sections", ...cards, commitsCard(workload))];
}

/**
 * @param {Workload} workload
 * @param {number} index
 * @returns {HTMLElement}
 */
function workloadRow(workload, index) {
  const {name, metric, points, drifts} = workload;
  const latest = points.filter((point) => point.baseline !== undefined).pop();
  const link = element("a", "", metric === "wall_time" ? name : `${name} (${metric})`);
  link.href = `#workload-${index + 1}`;
  link.title = name;
  const row = element("tr", drifts.length > 0 ? "regression" : "measured", element("td", "code", link),
    element("td", "verdict", drifts.length > 0 ? "drift" : ""), element("td", "", String(points.length)),
    element("td", "plot", trendLine(points, latest)),
    element("td", "", latest ? intervalText(latest.total) : medianText(workload, points[points.length - 1])));
  row.addEventListener("click", () => { location.hash = link.hash; });
  return row;
}

/**
 * @param {HTMLElement[]} rows
 * @returns {HTMLElement}
 */
function workloadsCard(rows) {
  const search = searchBox("Filter workloads", (text) => rows.forEach((row, index) => {
    row.hidden = !shownHistory.workloads[index].name.toLowerCase().includes(text);
  }));
  const titles = ["Workload", "", "Commits", "Trend", "Chained change, or median"];
  const table = scrollingTable(titles, element("tbody", "", ...rows));
  ["auto", "70px", "80px", "190px", "250px"].forEach((width, column) => {
    table.querySelectorAll("th")[column].style.width = width;
  });
  return element("section", "card suite", element("div", "toolbar", search), table);
}

function showHistory() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const rows = shownHistory.workloads.map(workloadRow);
  const page = element("article", "");
  main.className = "history";
  if (rows.length > 1) main.append(workloadsCard(rows));
  main.append(page);

  const openWorkload = () => {
    const asked = Number(location.hash.replace("#workload-", "")) - 1;
    const index = rows[asked] ? asked : 0;
    rows.forEach((row, other) => row.classList.toggle("open", other === index));
    page.replaceChildren(...workloadPage(index, Math.max(main.clientWidth - 42, 260)));
  };
  addEventListener("hashchange", openWorkload);
  openWorkload();
}

offerThemes();
showHistory();
