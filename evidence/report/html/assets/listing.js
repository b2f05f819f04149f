// A list of cases or workloads, above the page of the one that is open. The address's fragment, as in #case-3, names
// that one.

/**
 * `verdict` gives the colour and `heading` the word. `cells` follow the name and that word; `remark` stands under the
 * name. A list shows `label`, if there is one, and the page the whole name.
 * @typedef {{name: string, label?: string, verdict: string, heading: string, needsAttention: boolean,
 *            matches: (query: string) => boolean, remark?: () => (Node|string)[], cells: () => (Node|string)[],
 *            page: () => Node[]}} Entry
 * @typedef {{noun: string, entries: Entry[], columns: {title: Node|string, style: string}[], legend: string}} Listed
 */

/** The list starts short, so that the worst case is close. It has no scroll bar of its own, to trap a finger. */
const ROWS = {fewest: 5, mostAtFirst: 10, batch: 500};

class Listing {
  /** @param {Listed} listed with those that need attention first */
  constructor({noun, entries, columns, legend}) {
    this.noun = noun;
    this.entries = entries;
    this.columns = columns;
    this.openIndex = -1;
    this.shown = 0;
    this.matching = [...entries.keys()];
    this.body = element("tbody", "");
    this.count = element("span", "note");
    this.more = control("", () => this.showMore());
    this.search = searchBox(`Filter ${noun}s`, (query) => this.filter(query));
    this.page = element("article", "opened");

    const titles = [{title: noun, style: "name"}, {title: "", style: "verdict"}, ...columns];
    const head = element("tr", "", ...titles.map(({title, style}) => element("th", style, title)));
    this.toolbar = element("div", "toolbar", this.search, this.count, element("span", "legend", legend));
    this.toolbar.classList.toggle("needless", entries.length <= ROWS.fewest);
    const table = element("table", "", element("thead", "", head), this.body);
    this.card = element("section", "card suite", this.toolbar, table, element("div", "more", this.more));
    this.card.hidden = entries.length < 2;
    this.body.addEventListener("keydown", (event) => this.moveByKey(event));
  }

  /** Call it once `card` and `page` are in the document. */
  start() {
    if (this.entries.length === 0) return;
    this.filter("");
    const follow = () => {
      const asked = Number(location.hash.replace(`#${this.noun}-`, "")) - 1;
      this.open(this.entries[asked] ? asked : Math.max(this.openIndex, 0));
      if (this.entries[asked]) this.bringPageIntoSight();
    };
    addEventListener("hashchange", follow);
    addEventListener("beforeprint", () => this.showRows(this.matching.length));
    follow();
  }

  /** @param {string} query */
  filter(query) {
    const {entries, noun} = this;
    this.matching = [...entries.keys()].filter((index) => query === "" || entries[index].matches(query));
    this.count.textContent = `${query ? `${this.matching.length} of ` : ""}${entries.length} ${noun}s, worst first`;
    const urgent = entries.filter((entry) => entry.needsAttention).length;
    const isShort = query !== "" || entries.length <= ROWS.mostAtFirst;
    this.showRows(isShort ? ROWS.mostAtFirst : Math.min(Math.max(urgent, ROWS.fewest), ROWS.mostAtFirst));
  }

  /** @param {string} query */
  searchFor(query) {
    this.search.value = query;
    this.toolbar.classList.remove("needless");
    this.filter(query);
    this.focusRow(this.links()[0]);
  }

  /** @param {number} count of the matching entries; the open one is shown wherever it stands */
  showRows(count) {
    this.shown = count;
    const indexes = this.matching.filter((index, place) => place < count || index === this.openIndex);
    this.body.replaceChildren(...indexes.map((index) => this.row(index)));
    const rest = this.matching.length - indexes.length;
    this.more.textContent = rest > ROWS.batch ? `Show ${ROWS.batch} more of ${rest}` : `Show ${rest} more`;
    this.more.hidden = rest === 0;
    this.markOpenRow();
  }

  showMore() {
    const first = this.shown;
    this.showRows(first + ROWS.batch + Number(this.matching.indexOf(this.openIndex) >= first));
    this.focusRow(this.links()[first]);
  }

  /**
   * @param {number} index
   * @returns {HTMLElement}
   */
  row(index) {
    const entry = this.entries[index];
    const link = element("a", "code", ...breakable(entry.label || entry.name));
    link.href = `#${this.noun}-${index + 1}`;
    link.title = entry.name;
    const remark = element("small", "", ...(entry.remark ? entry.remark() : []));
    const cells = entry.cells().map((content, at) => element("td", this.columns[at].style, content));
    const row = element("tr", entry.verdict, element("td", "name", link, remark),
      element("td", "verdict", entry.heading), ...cells);
    row.dataset.index = String(index);
    row.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.choose(index);
    });
    return row;
  }

  /** @returns {HTMLAnchorElement[]} */
  links() {
    return [...this.body.querySelectorAll("a")];
  }

  /** The rows are one tab stop: the open one, or else the first. */
  markOpenRow() {
    const rows = [...this.body.rows];
    const open = rows.findIndex((row) => row.dataset.index === String(this.openIndex));
    rows.forEach((row, place) => row.classList.toggle("open", place === open));
    this.links().forEach((link, place) => (link.tabIndex = place === Math.max(open, 0) ? 0 : -1));
  }

  /** @param {HTMLElement} link */
  focusRow(link) {
    for (const each of this.links()) each.tabIndex = each === link ? 0 : -1;
    link.focus();
  }

  /** @param {KeyboardEvent} event */
  moveByKey(event) {
    const links = this.links();
    const at = links.indexOf(/** @type {HTMLAnchorElement} */ (event.target));
    /** @type {Record<string, number>} */
    const places = {ArrowUp: at - 1, ArrowDown: at + 1, PageUp: at - 10, PageDown: at + 10, Home: 0, End: Infinity};
    const place = places[plainKey(event)];
    if (place === undefined) return;
    event.preventDefault();
    if (event.key === "ArrowDown" && place === links.length && !this.more.hidden) this.showMore();
    else this.focusRow(links[Math.min(Math.max(place, 0), links.length - 1)]);
  }

  /** @param {number} index */
  choose(index) {
    if (location.hash !== `#${this.noun}-${index + 1}`) history.pushState(null, "", `#${this.noun}-${index + 1}`);
    this.open(index);
    this.bringPageIntoSight();
  }

  /** @param {number} index */
  open(index) {
    if (index === this.openIndex) return;
    const entry = this.entries[index];
    const title = element("h2", `case-title ${entry.verdict}`, element("span", "", ...breakable(entry.name)), " ");
    if (entry.heading) title.append(element("span", "badge", entry.heading));
    title.tabIndex = -1;
    this.openIndex = index;
    readout.hide();
    this.page.replaceChildren(...(this.card.hidden ? [] : [this.steps()]), title, ...entry.page());
    if (this.matching.indexOf(index) >= this.shown) this.showRows(this.shown);
    else this.markOpenRow();
  }

  bringPageIntoSight() {
    if (this.card.hidden) return;
    this.page.scrollIntoView();
    /** @type {HTMLElement} */ (this.page.querySelector("h2")).focus({preventScroll: true});
  }

  /** @returns {HTMLElement} the way back to the list, and to the neighbours of the open entry */
  steps() {
    const {openIndex, entries} = this;
    const back = control(`↑ All ${this.noun}s`, () => {
      const link = this.links().find((each) => each.tabIndex === 0) || this.search;
      link.scrollIntoView({block: "center"});
      link.focus({preventScroll: true});
    });
    const neighbours = ["Previous", "Next"].map((label, side) => {
      const index = openIndex + 2 * side - 1;
      const button = control(label, () => {
        this.choose(index);
        this.page.querySelectorAll("button")[1 + side].focus({preventScroll: true});
      });
      button.disabled = !entries[index];
      return button;
    });
    const place = element("span", "note", `${openIndex + 1} of ${entries.length}`);
    return element("nav", "toolbar steps", back, place, ...neighbours);
  }
}
