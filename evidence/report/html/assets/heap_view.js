// A heap profile's flame graphs, one at a time, chosen by scope, view and quantity.

/**
 * `graphs` lacks the quantities of which the view has nothing.
 * @typedef {{name: string, holds: string, sortedBy: string, graphs: Record<string, FlameSection>}} HeapView
 * @typedef {{scopes: {name: string, views: HeapView[]}[]}} HeapSection
 */

/**
 * @param {string} label
 * @param {string[]} names
 * @returns {HTMLSelectElement}
 */
function heapChoice(label, names) {
  const choice = element("select", "control", ...names.map((name) => element("option", "", name)));
  choice.setAttribute("aria-label", label);
  return choice;
}

/**
 * @param {HeapSection} section
 * @returns {Node[]}
 */
views.heap = ({scopes}) => {
  const scope = heapChoice("Scope", scopes.map(({name}) => name));
  const view = heapChoice("View", scopes[0].views.map(({name}) => name));
  const quantity = heapChoice("Quantity", ["count", "requested", "actual"]);
  const holds = element("span", "note");
  const graph = element("div", "");

  const chosen = () => scopes[scope.selectedIndex].views[view.selectedIndex];
  const draw = () => {
    const flame = chosen().graphs[quantity.value];
    holds.textContent = chosen().holds;
    graph.replaceChildren(...(flame ? views.flame(flame) : [element("p", "note", "Nothing is in this view.")]));
  };
  const drawAsSorted = () => {
    quantity.value = chosen().sortedBy;
    draw();
  };
  scope.addEventListener("change", draw);
  quantity.addEventListener("change", draw);
  view.addEventListener("change", drawAsSorted);
  scope.hidden = scopes.length === 1;
  drawAsSorted();
  return [element("div", "toolbar", scope, view, quantity, holds), graph];
};
