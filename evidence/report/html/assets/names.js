// Names are shown short. The whole name is one gesture away, and searches use it.

/**
 * A text that is shown as it is, or the numbers of the short and of the whole name in the page's list of names.
 * @typedef {string|[number, number]} Name
 */

/** @type {string[]|undefined} */
let listedNames;

/**
 * @param {Name} name
 * @param {number} form 0 for short, 1 for whole
 * @returns {string}
 */
function nameInForm(name, form) {
  if (typeof name === "string") return name;
  listedNames = listedNames || /** @type {string[]} */ (embedded("report-names"));
  return listedNames[name[form]];
}

/** @type {(name: Name) => string} */
const shortName = (name) => nameInForm(name, 0);

/** @type {(name: Name) => string} */
const wholeName = (name) => nameInForm(name, 1);

/**
 * What a search looks through: the name as it is shown, whole, and without template arguments, as people say it.
 * @param {Name} name
 * @returns {string}
 */
function searchedName(name) {
  let depth = 0;
  const bare = wholeName(name).split(/(operator(?:<=>|<<?|>>?|->)|[<>])/).filter((part) => {
    if (part === "<") ++depth;
    const isOutside = depth === 0;
    if (part === ">" && depth > 0) --depth;
    return isOutside;
  });
  return [shortName(name), wholeName(name), bare.join("")].join("\n").toLowerCase();
}

/**
 * @param {Name} name
 * @returns {HTMLElement}
 */
function nameElement(name) {
  return withWholeName(element("code", "", ...breakable(shortName(name))), wholeName(name));
}

/**
 * @param {HTMLElement} shown
 * @param {string} whole
 * @returns {HTMLElement} `shown`
 */
function withWholeName(shown, whole) {
  if (shown.textContent === whole) return shown;
  /** @param {?HTMLElement} holder */
  const tell = (holder) => readout.show(shown, [element("code", "whole", whole)], holder);
  const toggle = () => (readout.holder === shown ? readout.hide() : tell(shown));
  shown.className = "shortened";
  shown.tabIndex = 0;
  shown.setAttribute("role", "button");
  shown.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && tell(null));
  shown.addEventListener("pointerleave", () => readout.endHover());
  shown.addEventListener("click", toggle);
  shown.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  });
  return shown;
}
