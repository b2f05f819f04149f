"use strict";

// Builds the page's elements. Text always goes in as text, never as markup.

/**
 * A part of a case's page; each view reads further members of its own.
 * @typedef {{view: string, title: string, note: string, half?: boolean}} Section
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
