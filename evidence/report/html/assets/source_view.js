// Functions line by line: each line's share, or its change in time beside the diff.

/**
 * A row is its kind, its figures, its line numbers, its text, its main callee, and its heat from -1 to 1.
 * @typedef {[string, string[], string[], string, Name, number]} SourceRow
 * @typedef {{name: Name, file: string, summary: string, notes: string[], legend: string, columns: string[],
 *            compares: boolean, rows: SourceRow[]}} SourceFunction
 */

/** @type {Record<string, string>} */
const SOURCE_MARKS = {same: "", removed: "−", added: "+", edit: "=", gap: "⋮"};

/**
 * @param {SourceRow} row
 * @param {SourceFunction} shown
 * @param {number} indent that all its lines share, which is left out
 * @returns {HTMLElement}
 */
function sourceRow([kind, figures, numbers, text, callee, heat], shown, indent) {
  const cells = shown.columns.map((_, at) => element("td", "number spare", figures[at] || ""));
  const last = cells[cells.length - 1];
  last.className = `number heat ${heat < 0 ? "gain" : "cost"}`;
  last.style.setProperty("--heat", `${Math.abs(heat) * 100}%`);
  const lines = (shown.compares ? [0, 1] : [0]).map((at) => element("td", "number line", numbers[at] || ""));
  if (shown.compares) lines[0].classList.add("spare");
  const code = element("td", "statement", text.replace(new RegExp(`^ {0,${indent}}`), ""));
  if (callee) code.append(element("span", "callee", `→ ${shortName(callee)}`));
  const row = element("tr", kind, ...cells, ...lines, element("td", "mark", SOURCE_MARKS[kind]), code);
  const told = shown.columns.flatMap((title, at) => (figures[at] ? [`${title} ${figures[at]}`] : []));
  const line = numbers.filter(Boolean).pop();
  if (told.length > 0) {
    row.dataset.reading = `${line ? `Line ${line}` : "This edit"}: ${told.join(", ")}${callee ? "; mostly in" : ""}`;
    row.dataset.code = wholeName(callee);
  }
  return row;
}

/**
 * @param {SourceFunction} shown
 * @returns {HTMLElement[]}
 */
function sourceListing(shown) {
  const title = element("p", "source-title", nameElement(shown.name), element("span", "", shown.file),
    element("b", "", shown.summary));
  const notes = shown.notes.map((note) => element("p", "note", note));
  if (shown.rows.length === 0) return [title, ...notes];
  const titles = [...shown.columns, ...(shown.compares ? ["old", "new"] : ["line"]), "", ""];
  const lines = shown.rows.filter(([kind, , , text]) => kind !== "edit" && kind !== "gap" && text.trim() !== "");
  const indent = Math.min(40, ...lines.map((row) => row[3].search(/[^ ]/)));
  const rows = shown.rows.map((row) => sourceRow(row, shown, indent));
  const head = element("tr", "", ...titles.map(
    (text, at) => element("th", rows[0].children[at].classList.contains("spare") ? "number spare" : "number", text)));
  const table = element("table", "source", element("thead", "", head), element("tbody", "", ...rows));
  const box = readable(element("div", "scroll source-box", table), "The lines of the function");
  const heats = shown.rows.map((row) => Math.abs(row[5]));
  const hottest = rows[heats.indexOf(Math.max(...heats))];
  requestAnimationFrame(() => (box.scrollTop = hottest.offsetTop - box.clientHeight / 2));
  return [title, ...notes, box, element("p", "note", shown.legend)];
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
  const buttons = functions.map((each, index) => control(shortName(each.name), () => show(index)));
  const toolbar = element("div", "toolbar source-choice", ...buttons);
  toolbar.hidden = functions.length < 2;
  show(0);
  return [toolbar, listing];
};
