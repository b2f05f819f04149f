/**
 * A case's finding, its key figures, and its interval against the tolerance.
 * @param {{finding: string, detail: string, figures: {label: string, value: string, note: string}[], basis: string,
 *          gate: ?Gate, verdict: string, errorOutput: string}} section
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
  const parts = [element("p", "lead", section.finding), element("p", "detail", section.detail), figures,
    element("p", "note", section.basis), element("pre", "", section.errorOutput)];
  return parts.filter((part) => part.textContent !== "");
};

views.conclusion = ({text}) => [element("p", "detail", text)];
