// Functions line by line: each line's share, or its change in time beside the diff.

/**
 * A row is its kind, its figures, its line numbers, its text, its main callee, and its heat from -1 to 1.
 * @typedef {[string, string[], string[], string, string, number]} SourceRow
 * @typedef {{name: string, file: string, summary: string, notes: string[], legend: string, columns: string[],
 *            compares: boolean, rows: SourceRow[]}} SourceFunction
 */

/** @type {Record<string, string>} */
const SOURCE_MARKS = {same: "", removed: "−", added: "+", edit: "=", gap: "⋮"};

/**
 * @param {SourceRow} row
 * @param {SourceFunction} shown
 * @returns {HTMLElement}
 */
function sourceRow([kind, figures, numbers, text, callee, heat], shown) {
  const cells = shown.columns.map((_, at) => element("td", "number", figures[at] || ""));
  const last = cells[cells.length - 1];
  last.classList.add("heat", heat < 0 ? "gain" : "cost");
  last.style.setProperty("--heat", `${Math.abs(heat) * 100}%`);
  const lines = (shown.compares ? [0, 1] : [0]).map((at) => element("td", "number line", numbers[at] || ""));
  const code = element("td", "statement", text);
  if (callee) code.append(element("span", "callee", `→ ${callee}`));
  return element("tr", kind, ...cells, ...lines, element("td", "mark", SOURCE_MARKS[kind]), code);
}

/**
 * @param {SourceFunction} shown
 * @returns {HTMLElement[]}
 */
function sourceListing(shown) {
  const title = element("p", "source-title", element("code", "", shown.name), element("span", "", shown.file),
    element("b", "", shown.summary));
  const notes = shown.notes.map((note) => element("p", "note", note));
  if (shown.rows.length === 0) return [title, ...notes];
  const titles = [...shown.columns, ...(shown.compares ? ["old", "new"] : ["line"]), "", ""];
  const head = element("thead", "", element("tr", "", ...titles.map((text) => element("th", "number", text))));
  const body = element("tbody", "", ...shown.rows.map((row) => sourceRow(row, shown)));
  const table = element("table", "source", head, body);
  return [title, ...notes, element("div", "scroll source-box", table), element("p", "note", shown.legend)];
}

/**
 * @param {{functions: SourceFunction[]}} section
 * @returns {Node[]}
 */
views.source = ({functions}) => {
  const listing = element("div", "");
  /** @param {number} chosen */
  const show = (chosen) => {
    listing.replaceChildren(...sourceListing(functions[chosen]));
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(index === chosen)));
  };
  const buttons = functions.map((each, index) => control(each.name, () => show(index)));
  const toolbar = element("div", "toolbar source-choice", ...buttons);
  toolbar.hidden = functions.length < 2;
  show(0);
  return [toolbar, listing];
};
