/**
 * A wide table shows its first rows, and the rest on request.
 * @param {Section & {columns: {title: string, style: string}[], rows: string[][]}} section
 * @returns {Node[]}
 */
views.table = ({columns, rows, half}) => {
  const titles = columns.map((column) => element("th", column.style === "number" ? "number" : "", column.title));
  const head = element("tr", "", ...titles);
  head.hidden = columns.every((column) => column.title === "");
  const lines = rows.map((row) => element("tr", "", ...row.map((cell, at) => element("td", columns[at].style, cell))));
  const body = element("tbody", "", ...lines);
  const table = element("div", "scroll", element("table", "", element("thead", "", head), body));

  const folded = half ? [] : lines.slice(6);
  if (folded.length === 0) return [table];
  for (const line of folded) line.hidden = true;
  const unfold = control(`Show ${folded.length} more`, () => {
    for (const line of folded) line.hidden = false;
    unfold.remove();
  });
  return [table, element("div", "more", unfold)];
};
