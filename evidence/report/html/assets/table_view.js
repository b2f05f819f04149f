/**
 * A table shows its first rows, and the rest on request.
 * @param {{columns: {title: string, style: string}[], rows: Name[][], shown?: number}} section
 * @returns {Node[]}
 */
views.table = ({columns, rows, shown = Infinity}) => {
  const lines = rows.map((row) => dataRow(columns,
    row.map((cell, at) => (columns[at].style.includes("name") && cell ? nameElement(cell) : shortName(cell)))));
  const body = element("tbody", "", ...lines.slice(0, shown));
  if (lines.length <= shown) return [dataTable(columns, body)];
  const unfold = control(`Show ${lines.length - shown} more`, () => {
    body.append(...lines.slice(shown));
    lines[shown].tabIndex = -1;
    lines[shown].focus({preventScroll: true});
    unfold.remove();
  });
  return [dataTable(columns, body), element("div", "more", unfold)];
};
