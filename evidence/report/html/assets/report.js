// Puts the report's page together.

/**
 * `sections` and `folded` are the numbers of the embedded sections of its page. `title` tells it from its namesakes,
 * and `label` is the short form of that. `remark` is a few words, and perhaps a name.
 * @typedef {{name: string, title?: string, label?: string, verdict: string, heading: string, baseline: string,
 *            value: string, change: string, interval: string, metric?: string, remark: Name[], gate: ?Gate,
 *            sections: number[], folded: number[]}} Case
 * @typedef {Limitation & {bears: boolean, cases: number[]}} SharedLimitation
 * @typedef {{compares: boolean, cases: Case[], limitations: SharedLimitation[]}} Index
 */

/**
 * @param {number} number
 * @returns {HTMLElement}
 */
function sectionCard(number) {
  /** @type {Section} */
  const section = embedded(`section-${number}`);
  const card = element("section", section.half ? "card half" : "card");
  card.dataset.view = section.view;
  if (section.title) card.append(element("h3", "", section.title));
  if (section.note) card.append(element("p", "note", ...prose(section.note)));
  card.append(...views[section.view](section));
  return card;
}

/**
 * @param {Case} entry
 * @returns {HTMLElement[]}
 */
function casePage({sections, folded}) {
  const provenance = fold("How it was measured, and on what",
    () => [element("div", "sections", ...folded.map(sectionCard))]);
  return [element("div", "sections", ...sections.map(sectionCard), provenance)];
}

/**
 * @param {Index} report
 * @returns {Listing} which filters by whole names, verdicts and the codes of limitations
 */
function listOfCases({compares, cases, limitations}) {
  const scale = changeScale([{estimate: 0, tolerance: 0}, ...cases.flatMap((each) => each.gate || [])]);
  const casesOfCode = new Map(limitations.map((each) => [each.code, new Set(each.cases)]));
  /** @type {Entry[]} */
  const entries = cases.map((each, index) => {
    const {name, title = name, label, verdict, heading, metric, remark, gate} = each;
    const searched = () => [title, label || "", ...remark.slice(1)].map(searchedName).join("\n");
    let text = "";
    return {
      name: title,
      label,
      verdict,
      heading,
      needsAttention: verdict !== "pass" && verdict !== "measured",
      matches: (query) => verdict === query || heading === query || (casesOfCode.get(query) || new Set()).has(index) ||
        (text = text || searched()).includes(query),
      remark: () => [metric ? `by ${metric}${remark.length > 0 ? "; " : ""}` : "",
        ...remark.map((part, at) => (at === 0 ? shortName(part) : element("code", "", shortName(part))))],
      cells: () => (compares
        ? [each.baseline, each.value, each.change, each.interval, gate ? intervalTrack(gate, scale) : ""]
        : [each.value, each.change, each.interval]),
      page: () => casePage(each),
    };
  });
  const figures = compares ? ["Baseline", "Candidate", "Change"] : ["Median call", "Profiling cost"];
  const columns = [...figures.map((title) => ({title, style: "number"})), {title: "Interval", style: "number interval"},
    ...(compares ? [{title: changeTicks(scale), style: "plot"}] : [])];
  const legend = compares ? "Shaded: what passes. Right is worse." : "";
  const listing = new Listing({noun: "case", entries, columns, legend});
  listing.card.classList.toggle("profiles", !compares);
  return listing;
}

/**
 * Each is said once, in the words of the first case that has it.
 * @param {SharedLimitation[]} limitations
 * @param {Listing} listing
 * @returns {HTMLElement}
 */
function suiteLimitations(limitations, listing) {
  const details = fold(`The suite's limitations, each once (${limitations.length})`,
    () => limitations.map((each) => {
      const count = each.cases.length > 1 ? `the ${each.cases.length} cases` : "the case";
      const row = limitationRow(each);
      row.append(element("p", "", control(`List ${count} that it ${each.bears ? "bears on" : "applies to"}`,
        () => listing.searchFor(each.code))));
      return row;
    }));
  details.classList.add("card", "shared");
  return details;
}

/** The parts that need no script have tooltips, which neither a finger nor a key can reach. */
function replaceTooltips() {
  for (const each of document.querySelectorAll("code[title], .chart [title]")) {
    const part = /** @type {HTMLElement} */ (each);
    if (part.matches("code")) withWholeName(part, part.title);
    else part.dataset.reading = part.title;
    part.removeAttribute("title");
  }
  for (const area of document.querySelectorAll(".chart .area")) readable(/** @type {HTMLElement} */ (area), "Chart");
}

function showReport() {
  /** @type {Index} */
  const report = embedded("report-index");
  if (report.cases.length === 0) return;
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const listing = listOfCases(report);
  main.prepend(listing.card);
  main.append(listing.page);
  if (report.cases.length > 1 && report.limitations.length > 0) {
    main.append(suiteLimitations(report.limitations, listing));
  }
  listing.start();
}

offerThemes();
replaceTooltips();
showReport();
