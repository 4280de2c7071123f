// Builds elements. Strings only ever become text or attribute values, never markup.

/**
 * @typedef {Node | string | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function under `onclick` and the like is a listener.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/**
 * Changes a text only if it differs, so that a selection in it survives and it is not read out again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} name A symbol in icons.svg. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `/web/icons.svg#${name}`);
  svg.append(use);
  return svg;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick See {@link once}.
 * @param {{ icon?: string } & Attributes} [attributes]
 */
export function button(label, onclick, { icon: name, ...attributes } = {}) {
  return h(
    "button",
    { type: "button", onclick: once(onclick), ...attributes },
    name && icon(name),
    h("span", {}, label),
  );
}

/**
 * A listener for clicks. While a promise that `work` has returned is pending, its button looks busy and takes no more.
 * @param {(event: MouseEvent) => unknown} work
 */
export function once(work) {
  return async (/** @type {MouseEvent} */ event) => {
    const element = /** @type {Element} */ (event.currentTarget);
    const outcome = element.hasAttribute("aria-busy") ? null : work(event);
    if (!(outcome instanceof Promise)) return;
    const marks = ["aria-busy", "aria-disabled"];
    marks.forEach((mark) => element.setAttribute(mark, "true"));
    await outcome.finally(() => marks.forEach((mark) => element.removeAttribute(mark)));
  };
}

/**
 * @param {string} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  const element = h("button", { type: "button", class: "bare", onclick });
  relabel(element, name, label);
  return element;
}

/**
 * Gives an {@link iconButton} another face.
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} label
 */
export function relabel(element, name, label) {
  if (element.title === label) return;
  element.title = element.ariaLabel = label;
  fill(element, icon(name));
}

/**
 * Makes a function that keeps an element's children in step with a list. The child of an item that stays is updated
 * in place, so it keeps its focus and whatever is being typed in it.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item, index: number) => string} keyOf
 * @param {(item: Item, index: number) => { element: Element, show?: (item: Item) => void }} make
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, keyOf, make) {
  /** @type {Map<string, ReturnType<typeof make>>} */
  const parts = new Map();
  return (items) => {
    const keys = items.map(keyOf);
    const wanted = new Set(keys);
    const focused = document.activeElement;
    for (const [key, part] of parts) {
      if (wanted.has(key)) continue;
      parts.delete(key);
      part.element.remove();
    }
    items.forEach((item, index) => {
      const part = parts.get(keys[index]) ?? make(item, index);
      parts.set(keys[index], part);
      part.show?.(item);
      if (parent.children[index] !== part.element) parent.insertBefore(part.element, parent.children[index] ?? null);
    });
    if (focused instanceof HTMLElement && document.activeElement === document.body) focused.focus();
  };
}

/**
 * A name from the API as a label: `cell_size` becomes "Cell size".
 * @param {string} name
 */
export function titled(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");
}

/**
 * A description from the server, with its `names` set as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * Shows a message from the server in an element, without the flags and routes that it has for programs.
 * @param {Element} element
 * @param {string | null | undefined} message
 */
export function setMessage(element, message) {
  const text = (message ?? "").replace(/ \([^()]*(--[a-z][\w-]+|\/v1\/)[^()]*\)/g, "");
  if (element.textContent !== text.replaceAll("`", "")) fill(element, prose(text));
}

/** @param {number} bytes */
export function fileSize(bytes) {
  const kilobytes = Math.ceil(bytes / 1000);
  return kilobytes < 1000 ? `${kilobytes} kB` : `${(kilobytes / 1000).toFixed(1)} MB`;
}

/**
 * A number to four figures, or whole if it is larger.
 * @param {number} value
 */
export function figure(value) {
  return String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));
}
