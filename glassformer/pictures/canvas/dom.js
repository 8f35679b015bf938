// Making elements. Text only ever enters the page as text nodes, never as HTML.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

// Only if it differs, since each change costs a layout. Says whether it did.
export function setText(node, text) {
  if (node.textContent === text) return false;
  node.textContent = text;
  return true;
}

// Gives the class to the nodes whose index passes the test, and takes it from the others.
export function classWhere(nodes, name, test) {
  for (const [index, node] of nodes.entries()) node.classList.toggle(name, Boolean(test(index)));
}

export const panel = (name, heading, ...children) =>
  el(`section.panel.${name}`, {}, el("header", {}, heading), ...children);
