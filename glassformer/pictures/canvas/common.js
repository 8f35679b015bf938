// Small tools that every picture uses. Text only ever enters the page as text nodes, never as HTML.

function el(spec, attributes = {}, ...children) {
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
function setText(node, text) {
  if (node.textContent === text) return false;
  node.textContent = text;
  return true;
}

const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const range = (count) => [...Array(count).keys()];
const number = (value) => (value === -Infinity ? "−∞" : value.toFixed(3));
const brief = (value) => (value === -Infinity ? "−∞" : Math.abs(value) > 1 ? value.toFixed(1) : value.toFixed(2).replace("0.", "."));
const percent = (value) => (value > 0 && value < 0.0005 ? "<0.1%" : `${(100 * value).toFixed(1)}%`);

// A packed tensor, as a list of its last two axes' matrices.
function matrices({ shape, type, bytes, large }) {
  const decoded = (text) => (Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))).buffer;
  let all = new { "torch.float32": Float32Array, "torch.int16": Int16Array, "torch.uint8": Uint8Array }[type](decoded(bytes));
  const unit = large == null ? 1 : 0.001;
  if (large != null) {
    const rest = new Int16Array(decoded(large));
    all = new Int16Array(all);
    for (let i = all.indexOf(255), next = 0; i >= 0; i = all.indexOf(255, i + 1)) all[i] = rest[next++];
  }
  const [rows, columns] = shape.slice(-2);
  return range(all.length / (rows * columns)).map((index) => {
    const values = all.subarray(index * rows * columns, (index + 1) * rows * columns);
    return { rows, columns, thousandths: large != null && values, at: (row, column) => values[row * columns + column] * unit };
  });
}

// A scale turns a value into a colour and an opacity. Cells and legends both go through it.
function scales(root, { weight, signed }) {
  const colour = (name) => {
    const pen = el("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
    pen.fillStyle = getComputedStyle(root).getPropertyValue(`--st-${name}-color`);
    pen.fillRect(0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  const [blue, above, below] = [weight.above, signed.above, signed.below].map(colour);
  const fading = ({ faintest, power }) => (size) => faintest + (1 - faintest) * size ** power;
  const slate = [128, 144, 176];
  const opacity = fading(weight);
  const pixels = new Uint32Array(Uint8ClampedArray.from(range(1001).flatMap((i) => [...blue, 255 * opacity(i / 1000)])).buffer);
  return {
    weight: { from: 0, to: 1, colour: () => blue, opacity, pixels },
    signed: (limit) => ({
      from: -limit,
      to: limit,
      colour: (value) => (value < 0 ? below : above),
      opacity: (value) => fading(signed)(Math.abs(value) / (limit || 1)),
    }),
    open: { colour: () => slate, opacity: () => 0.7 },
  };
}

function legend(scale, name) {
  const values = range(11).map((i) => scale.from + ((scale.to - scale.from) * i) / 10);
  const stops = values.map((value) => `rgba(${scale.colour(value)}, ${scale.opacity(value)})`);
  const end = (value) => (Number.isInteger(value) ? String(value) : value.toFixed(1));
  const bar = el("i", { style: `background: linear-gradient(90deg, ${stops})` });
  return el("span.legend", {}, name, el("small", {}, end(scale.from)), bar, el("small", {}, end(scale.to)));
}

const hatchLegend = (name) => el("span.legend", {}, el("i.hatch"), name);

function tooltip(root) {
  const tip = root.appendChild(el(".tip", { hidden: "", "data-testid": "tooltip" }));
  return {
    hide: () => (tip.hidden = true),
    show(event, ...lines) {
      tip.replaceChildren(...lines.flat().filter(Boolean).map((line) => el("div", {}, line)));
      tip.hidden = false;
      const below = event.clientY + 18 + tip.offsetHeight < innerHeight && event.pointerType !== "touch";
      tip.style.left = `${clamp(event.clientX + 14, 4, innerWidth - tip.offsetWidth - 8)}px`;
      tip.style.top = `${event.clientY + (below ? 18 : -18 - tip.offsetHeight)}px`;
    },
  };
}

// A finger has no hover: what it touched stays lit until it touches something else.
const pointing = (onPoint, onLeave) => ({
  onpointermove: onPoint,
  onpointerdown: onPoint,
  onpointerleave: (event) => event.pointerType === "touch" || onLeave(),
});

// A decoder's row reads one token and predicts the next. The one that the picture is about is bold.
function rowLabel(axes, row) {
  if (!axes.predicted) return [axes.queries[row]];
  return axes.kind === "cross"
    ? [el("small", {}, `${axes.queries[row]} → `), axes.predicted[row]]
    : [axes.queries[row], el("small", {}, ` → ${axes.predicted[row]}`)];
}

function cellLines(axes, say, { row, column }) {
  const reader = axes.predicted ? say.reads_predicts : say.query_is;
  return [fill(reader, { read: axes.queries[row], next: axes.predicted?.[row] }), fill(say.key_is, { key: axes.keys[column] })];
}

const panel = (name, heading, ...children) => el(`section.panel.${name}`, {}, el("header", {}, heading), ...children);
