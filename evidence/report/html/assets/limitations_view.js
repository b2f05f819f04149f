/** @typedef {{code: string, text: string, remedy: string}} Limitation */

/**
 * @param {Limitation} limitation
 * @returns {HTMLElement}
 */
function limitationRow({code, text, remedy}) {
  return element("div", "limitation", element("code", "", code), element("p", "", text),
    element("p", "note", ...prose(remedy)));
}

/**
 * Those that bear on the verdict are shown, and the others on request.
 * @param {{bearing: Limitation[], others: Limitation[]}} section
 * @returns {Node[]}
 */
views.limitations = ({bearing, others}) => {
  const rows = bearing.map(limitationRow);
  if (others.length === 0) return rows;
  const count = `${others.length} ${bearing.length > 0 ? "more " : ""}limitation${others.length > 1 ? "s" : ""}`;
  return [...rows, fold(`${count}, with no bearing on this verdict`, () => others.map(limitationRow))];
};
