// The frames of a flame graph, and their figures.

/**
 * A function is its name and its weight with callees in the baseline and the candidate, over all its frames. A node is
 * its depth, an index into `functions`, flags (1: the project's own code, 2: inlined) and its two weights. Each comes
 * right after its caller, or after its elder sibling's callees. Without a `unit`, weights mean only their shares.
 * @typedef {{functions: [Name, number, number][], nodes: number[][], pruned: boolean, unit?: string,
 *            differential?: boolean}} FlameSection
 * @typedef {{name: Name, weights: number[], matches: boolean, searched?: string}} FlameFunction
 * @typedef {{function: FlameFunction, depth: number, own: boolean, inlined: boolean, weights: number[],
 *            parent?: Frame, children: Frame[]}} Frame
 */

class FlameFrames {
  /** @param {FlameSection} section */
  constructor(section) {
    this.section = section;
    /** @type {FlameFunction[]} */
    this.functions = section.functions.map(([name, ...weights]) => ({name, weights, matches: false}));
    /** @type {Frame[]} */
    const callers = [];
    this.all = section.nodes.map(([depth, index, flags, ...weights]) => {
      const parent = callers[depth - 1];
      const [own, inlined] = [(flags & 1) > 0, (flags & 2) > 0];
      /** @type {Frame} */
      const frame = {function: this.functions[index], depth, own, inlined, weights, parent, children: []};
      if (parent) parent.children.push(frame);
      callers[depth] = frame;
      return frame;
    });
    this.root = this.all[0];
  }

  /**
   * Marks the functions that match.
   * @param {string} query
   * @returns {string} what they take together
   */
  search(query) {
    for (const each of this.functions) {
      if (query) each.searched = each.searched || searchedName(each.name);
      each.matches = query !== "" && each !== this.root.function && String(each.searched).includes(query);
    }
    const found = this.functions.filter((each) => each.matches);
    if (query === "") return "";
    if (found.length === 0) return this.section.pruned ? "No match among the heavier functions" : "No match";
    // A function's own total also counts its frames that were left out.
    const weights = [0, 1].map((arm) =>
      found.reduce((most, each) => Math.max(most, each.weights[arm]), this.matchedWeight(this.root, arm)));
    const bound = this.section.pruned && found.length > 1 ? "at least " : "";
    return `${found.length} function${found.length > 1 ? "s" : ""}, with callees: ${bound}${this.figures(weights)}`;
  }

  /**
   * A match inside another counts once.
   * @param {Frame} frame
   * @param {number} arm
   * @returns {number}
   */
  matchedWeight(frame, arm) {
    if (frame.function.matches) return frame.weights[arm];
    return frame.children.reduce((sum, child) => sum + this.matchedWeight(child, arm), 0);
  }

  /**
   * @param {number[]} weights
   * @returns {string}
   */
  figures([before, after]) {
    const {unit, differential} = this.section;
    const percent = 100 * (after / this.root.weights[1]);
    // The tables round an exact half to the even digit.
    const share = `${(percent % 1 === 0.25 ? percent - 0.01 : percent).toFixed(1)}%`;
    if (!unit) return share;
    if (!differential) return `${formatFigure(after, unit)} (${share})`;
    const change = `${after >= before ? "+" : ""}${formatFigure(after - before, unit)}`;
    return `${formatFigure(before, unit)} → ${formatFigure(after, unit)} (${change})`;
  }

  /**
   * The tables give a function's figures over all its callers, so those are told too.
   * @param {Frame} frame
   * @returns {Node[]}
   */
  describe(frame) {
    const [here, everywhere] = [this.figures(frame.weights), this.figures(frame.function.weights)];
    const rest = here === everywhere ? " with its callees" : ` here, with its callees; ${everywhere} from all callers`;
    const whole = element("code", "whole", wholeName(frame.function.name));
    // The end of a very long name, which says most, is out of sight until the panel is scrolled.
    if (wholeName(frame.function.name).length > 200) whole.dataset.short = shortName(frame.function.name);
    return [element("span", "", element("b", "", here), rest, frame.inlined ? ". Inlined." : "."), whole];
  }
}
