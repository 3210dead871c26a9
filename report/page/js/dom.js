// DOM construction. Text only ever becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {(Child | Child[])[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** @param {Element} node @param {Children} children Booleans, null and undefined are skipped. */
export function setChildren(node, ...children) {
  const present = children.flat().filter((child) => child !== false && child !== null && child !== undefined);
  node.replaceChildren(...present.map((child) => (typeof child === "number" ? String(child) : child)));
}

/**
 * Sets attributes and children. A name that starts with "--" sets a custom property, because the page's
 * Content-Security-Policy forbids style attributes.
 * @template {HTMLElement | SVGElement} T
 * @param {T} node @param {Attributes} attributes @param {Children} children
 */
function initializeNode(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name.startsWith("--")) node.style.setProperty(name, String(value));
    else if (value !== false || name.startsWith("aria-")) node.setAttribute(name, String(value));
  }
  setChildren(node, ...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {Children} children
 */
export function createHTML(tag, attributes = {}, ...children) {
  return initializeNode(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Children} children */
export function createSVG(tag, attributes = {}, ...children) {
  return initializeNode(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Adds a line break opportunity after each underscore, if the text has a long word. @param {string} text */
export function allowBreaks(text) {
  if (!/\S{17}/.test(text)) return [text];
  return text.split(/(?<=_)/).flatMap((part, i) => (i > 0 ? [createHTML("wbr"), part] : [part]));
}

/** Returns an element of the page's template. @param {string} selector */
export function getElement(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Appends a section to the page, and its name to the navigation.
 * @param {string} name @param {Child} heading @param {Child | Child[]} introduction @param {Children} children
 */
export function appendSection(name, heading, introduction, ...children) {
  const id = name.toLowerCase();
  const header = createHTML("header", {}, createHTML("h2", {}, heading), createHTML("p", {}, introduction));
  getElement("nav").append(createHTML("a", { href: `#${id}`, "data-section": id }, name));
  getElement(".pending").before(createHTML("section", { id, class: "report-section" }, header, ...children));
}

/** @param {Child} title @param {Child | Child[]} caption @param {Children} children */
export function createFigure(title, caption, ...children) {
  const header = createHTML("figcaption", {}, createHTML("h3", {}, title), createHTML("p", {}, caption));
  return createHTML("figure", {}, header, ...children);
}

/** @param {string} className @param {Children} children */
export function createContainer(className, ...children) {
  return createHTML("div", { class: className }, ...children);
}

/** @param {Children} children */
export function createMutedText(...children) {
  return createHTML("span", { class: "muted" }, ...children);
}

/** Returns a caption's note on interaction, which is hidden in print. @param {string} text */
export function createHint(text) {
  return createHTML("span", { class: "hint" }, " ", text);
}

/** Wraps each cell that is not yet a td or th, and skips each false. @param {Child[]} header @param {Child[][]} rows */
export function createTable(header, rows) {
  /** @param {Child[]} cells @param {"td" | "th"} tag */
  const createRow = (cells, tag) => {
    const present = cells.filter((cell) => cell !== false);
    const wrapped = present.map((cell) => (cell instanceof HTMLTableCellElement ? cell : createHTML(tag, {}, cell)));
    return createHTML("tr", {}, wrapped);
  };
  const body = createHTML("tbody", {}, ...rows.map((row) => createRow(row, "td")));
  return createContainer("scroll", createHTML("table", {}, createHTML("thead", {}, createRow(header, "th")), body));
}

/** Returns a left-aligned cell; others are right-aligned. @param {"td" | "th"} tag @param {Children} children */
export function createTextCell(tag, ...children) {
  return createHTML(tag, { class: "text" }, ...children);
}

/** @param {Attributes} attributes @param {() => void} onClick @param {Children} children */
export function createButton(attributes, onClick, ...children) {
  const node = createHTML("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

/**
 * Returns a labelled select.
 * @param {string} label @param {string[]} options @param {(index: number) => void} onChange
 */
export function createMenu(label, options, onChange) {
  const input = createHTML("select", { name: label }, ...options.map((option) => createHTML("option", {}, option)));
  input.addEventListener("change", () => onChange(input.selectedIndex));
  return { input, node: createHTML("label", { class: "menu" }, createHTML("span", {}, label), input) };
}

/**
 * Returns a button that toggles `limit` between collapsedCount and totalCount.
 * @param {number} totalCount @param {number} collapsedCount @param {() => void} onToggle
 */
export function createExpander(totalCount, collapsedCount, onToggle) {
  const updateLabel = () => {
    const isCollapsed = expander.limit === collapsedCount;
    setChildren(
      expander.node,
      createHint(isCollapsed ? `Show all ${totalCount}` : `Show the first ${collapsedCount}`),
      isCollapsed && createHTML("span", { class: "print-only" }, `These are the first of ${totalCount}.`),
    );
  };
  const toggleLimit = () => {
    expander.limit = expander.limit === collapsedCount ? totalCount : collapsedCount;
    updateLabel();
    onToggle();
  };
  const node = createButton({ class: "expander", hidden: totalCount <= collapsedCount }, toggleLimit);
  const expander = { limit: collapsedCount, node };
  updateLabel();
  return expander;
}

/**
 * Like setChildren, but keeps the horizontal scroll offset, and the focus on the element with the same data-key.
 * @param {Element} node @param {Children} children
 */
export function replaceKeepingFocus(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  const scrollLeft = node.firstElementChild?.scrollLeft ?? 0;
  setChildren(node, ...children);
  if (scrollLeft && node.firstElementChild) node.firstElementChild.scrollLeft = scrollLeft;
  const focusTarget = key && node.querySelector(`[data-key="${key}"]`);
  if (focusTarget instanceof HTMLElement) focusTarget.focus({ preventScroll: true });
}
