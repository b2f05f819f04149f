/**
 * A case's key figures, its interval against the tolerance, and its conclusion.
 * @param {{figures: {label: string, value: string, note: string}[], gate: ?Gate, verdict: string,
 *          conclusion: string, errorOutput: string}} section
 * @returns {Node[]}
 */
views.summary = (section) => {
  const figures = element("div", `figures ${section.verdict}`);
  for (const {label, value, note} of section.figures) {
    figures.append(element("div", "figure", element("div", "label", label), element("div", "value", value),
      element("div", "under", note || "\u00a0")));
  }
  if (section.gate) {
    const scale = changeScale([section.gate]);
    const {tolerance} = section.gate;
    const shaded = tolerance < 0 ? `a gain of ${-tolerance}% or more` : `within the ${tolerance}% tolerance`;
    const caption = element("p", "note", `Shaded: ${shaded}. Right is worse.`);
    figures.append(element("div", "gauge", changeTicks(scale), intervalTrack(section.gate, scale), caption));
  }
  figures.hidden = section.figures.length === 0;
  const parts = [figures, element("p", "conclusion", section.conclusion)];
  return section.errorOutput ? [...parts, element("pre", "", section.errorOutput)] : parts;
};
