// Puts the page together. The address's fragment, as in #case-3, names the case that is open.

/**
 * @param {Section} section
 * @returns {HTMLElement}
 */
function sectionCard(section) {
  const card = element("section", section.half ? "card half" : "card");
  card.dataset.view = section.view;
  if (section.title) card.append(element("h3", "", section.title));
  if (section.note) card.append(element("p", "note", section.note));
  card.append(...views[section.view](section));
  return card;
}

/**
 * @param {Case} entry
 * @returns {HTMLElement[]}
 */
function casePage(entry) {
  const badge = element("span", "badge", entry.heading);
  const title = element("h2", `case-title ${entry.verdict}`, element("span", "", entry.name), badge);
  return [title, element("div", "sections", ...entry.sections.map((id) => sectionCard(embedded(`section-${id}`))))];
}

/**
 * @param {string} title
 * @param {string[]} names
 * @returns {HTMLElement[]}
 */
function unmeasuredCases(title, names) {
  if (names.length === 0) return [];
  return [element("p", "unmeasured", element("b", "", `${title}: `), element("code", "", names.join(", ")))];
}

function showReport() {
  /** @type {Index} */
  const report = embedded("report-index");
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const suite = report.cases.length > 1 ? new SuiteTable(report) : null;
  const page = element("article", "");
  if (suite) main.prepend(suite.card);
  main.append(...unmeasuredCases("Only in the candidate", report.added), ...unmeasuredCases("Removed", report.removed),
    ...unmeasuredCases("Skipped", report.skipped), ...unmeasuredCases("Left out", report.unmeasured), page);

  if (report.cases.length === 0) return;
  const openCase = () => {
    const asked = Number(location.hash.replace("#case-", "")) - 1;
    const index = report.cases[asked] ? asked : 0;
    page.replaceChildren(...casePage(report.cases[index]));
    if (suite) suite.markOpen(index);
  };
  addEventListener("hashchange", openCase);
  openCase();
}

offerThemes();
showReport();
