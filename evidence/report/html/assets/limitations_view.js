/**
 * @param {{rows: {code: string, text: string, remedy: string}[]}} section
 * @returns {Node[]}
 */
views.limitations = (section) => section.rows.map((row) => element("div", "limitation",
  element("code", "", row.code), element("p", "", row.text), element("p", "note", row.remedy)));
