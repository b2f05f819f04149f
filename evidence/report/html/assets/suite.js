// The table of all cases, worst first.

/**
 * `sections` are the numbers of the embedded sections of its page.
 * @typedef {{name: string, verdict: string, heading: string, baseline: string, value: string, change: string,
 *            interval: string, hottest: string, gate: ?Gate, sections: number[]}} Case
 * @typedef {{compares: boolean, cases: Case[], added: string[], removed: string[], skipped: string[],
 *            unmeasured: string[]}} Index
 * @typedef {{title: Node|string, classes: string, width: string,
 *            cell: (entry: Case, index: number) => Node|string}} SuiteColumn
 */

/** Rows are made in batches as the table is scrolled, so that a large suite opens at once. */
const ROWS_AT_A_TIME = 100;

/**
 * @param {Case} entry
 * @param {number} index
 * @returns {HTMLElement}
 */
function caseLink(entry, index) {
  const link = element("a", "code", entry.name);
  link.href = `#case-${index + 1}`;
  link.title = entry.name;
  return link;
}

/**
 * @param {Index} report
 * @returns {SuiteColumn[]}
 */
function suiteColumns(report) {
  /** @type {(title: Node|string, classes: string, width: string, cell: SuiteColumn["cell"]) => SuiteColumn} */
  const column = (title, classes, width, cell) => ({title, classes, width, cell});
  const name = column("Case", "", "auto", caseLink);
  const verdict = column("Verdict", "verdict", "116px", (entry) => entry.heading);
  const interval = column("Interval", "number interval", "152px", (entry) => entry.interval);
  if (!report.compares) {
    return [name, verdict,
      column("Median call", "number", "96px", (entry) => entry.value),
      column("Profiling cost", "number", "110px", (entry) => entry.change),
      interval,
      column("Hottest function", "", "30%", (entry) => element("code", "", entry.hottest))];
  }
  const scale = changeScale([{estimate: 0, tolerance: 0}, ...report.cases.flatMap((entry) => entry.gate || [])]);
  return [name, verdict,
    column("Baseline", "number", "84px", (entry) => entry.baseline),
    column("Candidate", "number", "88px", (entry) => entry.value),
    column("Change", "number", "82px", (entry) => entry.change),
    interval,
    column(changeTicks(scale), "plot", "30%", (entry) => (entry.gate ? intervalTrack(entry.gate, scale) : ""))];
}

class SuiteTable {
  /** @param {Index} report */
  constructor(report) {
    this.cases = report.cases;
    this.columns = suiteColumns(report);
    this.body = element("tbody", "");
    this.count = element("span", "note");
    this.openIndex = 0;
    /** @type {number[]} The cases that match the filter and have no row yet. */
    this.waiting = [];

    const head = element("tr", "", ...this.columns.map(({title, classes, width}) => {
      const cell = element("th", classes.includes("number") ? "number" : "", title);
      cell.style.width = width;
      return cell;
    }));
    const scroller = element("div", "scroll", element("table", "", element("thead", "", head), this.body));
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) this.addRows(ROWS_AT_A_TIME);
    });
    addEventListener("beforeprint", () => this.addRows(this.cases.length));
    const legend = report.compares ? "Shaded: what passes. Right is worse." : "";
    const search = searchBox("Filter cases", (query) => this.filter(query));
    const toolbar = element("div", "toolbar", search, this.count, element("span", "legend", legend));
    this.card = element("section", "card suite", toolbar, scroller);
    this.filter("");
  }

  /** @param {string} query matched against names and verdicts */
  filter(query) {
    const matches = (/** @type {Case} */ entry) =>
      entry.name.toLowerCase().includes(query) || entry.verdict === query || entry.heading === query;
    this.waiting = [...this.cases.keys()].filter((index) => matches(this.cases[index]));
    this.count.textContent = `${query ? `${this.waiting.length} of ` : ""}${this.cases.length} cases, worst first`;
    this.body.replaceChildren();
    this.addRows(ROWS_AT_A_TIME);
  }

  /** @param {number} count */
  addRows(count) {
    for (const index of this.waiting.splice(0, count)) {
      const entry = this.cases[index];
      const cells = this.columns.map((column) => element("td", column.classes, column.cell(entry, index)));
      const row = element("tr", entry.verdict, ...cells);
      row.dataset.index = String(index);
      row.classList.toggle("open", index === this.openIndex);
      row.addEventListener("click", () => location.assign(`#case-${index + 1}`));
      this.body.append(row);
    }
  }

  /** @param {number} index */
  markOpen(index) {
    this.openIndex = index;
    for (const row of this.body.rows) row.classList.toggle("open", row.dataset.index === String(index));
  }
}
