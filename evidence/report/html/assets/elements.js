"use strict";

// Builds the page's elements. Text always goes in as text, never as markup.

/**
 * A part of a case's page; each view reads further members of its own.
 * @typedef {{view: string, title?: string, note?: string, half?: boolean}} Section
 */

/**
 * What draws each kind of section.
 * @type {Record<string, (section: any) => Node[]>}
 */
const views = {note: () => []};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node|string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

/**
 * An SVG element.
 * @param {string} tag
 * @param {Record<string, string|number>} attributes
 * @param {...(Node|string)} children
 * @returns {SVGElement}
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function control(label, action) {
  const button = element("button", "control", label);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {string} label
 * @param {(lowerCaseText: string) => void} action
 * @returns {HTMLInputElement}
 */
function searchBox(label, action) {
  const input = element("input", "");
  input.type = "search";
  input.placeholder = label;
  input.setAttribute("aria-label", label);
  input.addEventListener("input", () => action(input.value.toLowerCase()));
  return input;
}

/**
 * @param {string} label
 * @param {string} tint
 * @returns {HTMLElement} one entry of a legend
 */
function swatch(label, tint) {
  const entry = element("span", "swatch", label);
  entry.style.setProperty("--tint", tint);
  return entry;
}

/**
 * Assay's own sentences put commands and options between backquotes.
 * @param {string} text
 * @returns {(Node|string)[]}
 */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? element("code", "", part) : part));
}

/**
 * @param {string} name
 * @returns {(Node|string)[]} the name, whose lines break between its parts if they can
 */
function breakable(name) {
  return name.split(/(::|[</])/).flatMap((part, at) => (at % 2 === 1 ? [part, element("wbr", "")] : [part]));
}

/**
 * What is folded away is made when it is first opened.
 * @param {string} title
 * @param {() => Node[]} content
 * @returns {HTMLElement}
 */
function fold(title, content) {
  const details = element("details", "fold", element("summary", "", title));
  details.addEventListener("toggle", () => details.append(...content()), {once: true});
  return details;
}

/** Holds a drawing that is made for the width that it gets, so that its text keeps its size on any screen. */
class FittedDrawing extends HTMLElement {
  /** @param {(width: number) => Node} draw */
  constructor(draw) {
    super();
    this.draw = draw;
    this.drawnWidth = 0;
  }

  connectedCallback() {
    this.fit();
  }

  fit() {
    if (this.clientWidth === 0 || this.clientWidth === this.drawnWidth) return;
    this.drawnWidth = this.clientWidth;
    const drawing = this.draw(this.drawnWidth);
    if (drawing !== this.firstChild) this.replaceChildren(drawing);
  }
}

customElements.define("fitted-drawing", FittedDrawing);
addEventListener("resize", () => {
  for (const each of document.querySelectorAll("fitted-drawing")) /** @type {FittedDrawing} */ (each).fit();
});

/**
 * Where the columns have too little room, each row becomes a block, and each figure gets its column's title.
 * @param {{title: string, style: string}[]} columns
 * @param {HTMLElement} body
 * @returns {HTMLElement}
 */
function dataTable(columns, body) {
  const head = element("tr", "", ...columns.map(({title, style}) => element("th", style, title)));
  head.hidden = columns.every(({title}) => title === "");
  const table = element("table", "", element("thead", "", head), body);
  const scroller = element("div", "scroll", table);
  const holder = new FittedDrawing((width) => {
    table.className = "";
    const isCramped = columns.length > 3 && width < 110 * columns.length;
    table.className = isCramped || scroller.scrollWidth > width ? "stacked" : "";
    return scroller;
  });
  holder.append(scroller);
  return holder;
}

/**
 * @param {{title: string, style: string}[]} columns
 * @param {(Node|string)[]} cells
 * @returns {HTMLElement} a row for a `dataTable`
 */
function dataRow(columns, cells) {
  return element("tr", "", ...cells.map((content, at) => {
    const cell = element("td", columns[at].style, ...(content === "" ? [] : [content]));
    cell.classList.toggle("brief", typeof content === "string" && content.length <= 24);
    cell.dataset.title = columns[at].title;
    return cell;
  }));
}

/**
 * @param {KeyboardEvent} event
 * @returns {string} the key, or nothing if it is part of one of the browser's shortcuts
 */
function plainKey(event) {
  return event.altKey || event.ctrlKey || event.metaKey ? "" : event.key;
}

/**
 * The JSON that the page embeds under this id.
 * @param {string} id
 * @returns {any}
 */
function embedded(id) {
  const holder = /** @type {HTMLElement} */ (document.getElementById(id));
  return JSON.parse(String(holder.textContent));
}

/** Follows the system's light or dark theme, and adds a switch to the masthead. */
function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const classes = document.documentElement.classList;
  classes.toggle("dark", system.matches);
  system.addEventListener("change", () => classes.toggle("dark", system.matches));
  const masthead = document.querySelector(".masthead");
  if (masthead) masthead.append(control("Light / dark", () => classes.toggle("dark")));
}
