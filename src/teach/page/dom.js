// Builds elements and keeps the page in step with them. Texts are only ever text nodes, never markup.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{ [index: number]: Child, length: number, flat: unknown }} Children */
/** @typedef {Record<string, any>} Props */

/** @type {WeakMap<Node, Props>} */
const propsOf = new WeakMap();
/** @type {WeakSet<Element>} The buttons whose work has not ended. */
const working = new WeakSet();

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [document.createTextNode(String(child))] : [];
}

/** @param {any} element @param {Props} props */
function applyProps(element, props) {
  const old = propsOf.get(element) ?? {};
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (name === "key") continue;
    if (name === "style") element.style.cssText = value ?? "";
    else if (name.startsWith("on")) element[name] = value ?? null;
    else if (name === "checked" || name === "indeterminate") element[name] = Boolean(value);
    else if (name === "value") {
      // What is being typed may not be a value yet, as "-" is no number.
      const typing = element === document.activeElement && old.value === value;
      if (!typing && element.value !== String(value ?? "")) element.value = value ?? "";
    } else if (name in old && old[name] === value) {
      // Setting it again would reload a frame, or reopen what the tester has folded.
    } else if (value === undefined || value === null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  propsOf.set(element, props);
}

/**
 * @param {string} spec a tag and its classes, as in "div.card.wide"
 * @param {Props} props
 * @param {Child[]} children
 */
export function h(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.append(...nodes(children));
  applyProps(element, { ...props, class: [...classes, props.class].filter(Boolean).join(" ") || null });
  return element;
}

/**
 * Makes an element's children like these, and keeps those that can stay, so that focus and clicks survive.
 * @param {Element} parent @param {Child} children
 */
export function show(parent, children) {
  const [fresh, present] = [nodes(children), [...parent.childNodes]];
  fresh.forEach((node, index) => {
    const old = present[index];
    if (old?.nodeName !== node.nodeName || propsOf.get(old)?.key !== propsOf.get(node)?.key) {
      if (old) old.replaceWith(node);
      else parent.append(node);
      const wanted = node instanceof Element && node.querySelector("[data-focus]");
      if (wanted instanceof HTMLElement) wanted.focus({ preventScroll: true });
      if (wanted instanceof HTMLInputElement) wanted.select();
    } else if (old instanceof Element) {
      show(old, [...node.childNodes]);
      applyProps(old, propsOf.get(node) ?? {});
    } else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  present.slice(fresh.length).forEach((old) => old.remove());
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let drawing = () => {};
let due = false;

/** @param {() => void} draw */
export function drawWith(draw) {
  drawing = draw;
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    drawing();
  });
}

/**
 * A handler after which the page is drawn again.
 * @param {(event: any) => unknown} act
 * @returns {(event: Event) => Promise<void>}
 */
export const then = (act) => async (event) => {
  const done = act(event);
  redraw();
  await done;
  redraw();
};

/**
 * A double click counts as one, and so do all clicks while the button's work lasts. Give `onclick` to count each.
 * @param {Child} label @param {() => unknown} act @param {Props} props
 */
export function button(label, act, props = {}) {
  const onclick = then(async (event) => {
    const element = event.currentTarget;
    if (event.detail > 1 || working.has(element)) return;
    working.add(element);
    await Promise.resolve(act()).finally(() => working.delete(element));
  });
  return h("button", { type: "button", onclick, ...props }, label);
}

/** @param {string | number | undefined} value @param {(text: string) => unknown} set @param {Props} props */
export const input = (value, set, props = {}) =>
  h("input", { value, spellcheck: "false", autocomplete: "off", oninput: then((e) => set(e.target.value)), ...props });

/**
 * @param {string} value
 * @param {(string | [string, string])[]} options each a value, or a value and its label
 * @param {(value: string) => unknown} set @param {Props} props
 */
export function select(value, options, set, props = {}) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const items = pairs.map(([own, label]) => h("option", { value: own, key: own }, label));
  return h("select", { value, onchange: then((event) => set(event.target.value)), ...props }, items);
}

/** @param {string} label @param {boolean} checked @param {(on: boolean) => unknown} set */
export const checkbox = (label, checked, set) =>
  h(
    "label.checkbox",
    {},
    h("input", { type: "checkbox", checked, onchange: then((e) => set(e.target.checked)) }),
    label,
  );

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

/** @param {string} value @param {[string, string][]} options @param {(value: string) => unknown} set */
export function segments(value, options, set) {
  const one = (/** @type {[string, string]} */ [own, label]) =>
    button(label, () => set(own), { "aria-pressed": String(own === value) });
  return h("div.segments", {}, options.map(one));
}

/** @param {Child[]} children */
export const row = (...children) => h("div.row", {}, children);

/** @param {Child[]} children */
export const note = (...children) => h("p.note", {}, children);

/** @param {Child} title @param {Child[]} children */
export const card = (title, ...children) => h("section.card", {}, title && h("h2", {}, title), children);

/** @param {string} what @param {() => unknown} act */
export const remover = (what, act) => button("×", act, { class: "remove", "aria-label": `Remove ${what}` });

/** @param {() => unknown} act */
export const onEnter = (act) => then((event) => event.key === "Enter" && act());
