// Python's colour scales in the page's theme, and their legends.

import { el } from "./dom.js";
import { range } from "./numbers.js";

// A scale turns a value into a colour and an opacity; `hatch` is for masked cells. Cells and legends both go through it.
export function scales(root, { weight, signed, slate }) {
  const rgb = (colour) => {
    const pen = el("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  const themed = (name) => rgb(getComputedStyle(root).getPropertyValue(`--st-${name}-color`));
  const [blue, above, below] = [weight.above, signed.above, signed.below].map(themed);
  const fading =
    ({ faintest, power }) =>
    (size) =>
      faintest + (1 - faintest) * size ** power;
  const neutral = rgb(slate);
  const opacity = fading(weight);
  const pixels = new Uint32Array(
    Uint8ClampedArray.from(range(1001).flatMap((i) => [...blue, 255 * opacity(i / 1000)])).buffer,
  );
  return {
    weight: { from: 0, to: 1, colour: () => blue, opacity, pixels, hatch: slate },
    signed: (limit) => ({
      from: -limit,
      to: limit,
      colour: (value) => (value < 0 ? below : above),
      opacity: (value) => fading(signed)(Math.abs(value) / (limit || 1)),
      hatch: slate,
    }),
    open: { colour: () => neutral, opacity: () => 0.7, hatch: slate },
  };
}

export function legend(scale, name) {
  const values = range(11).map((i) => scale.from + ((scale.to - scale.from) * i) / 10);
  const stops = values.map((value) => `rgba(${scale.colour(value)}, ${scale.opacity(value)})`);
  const end = (value) => (Number.isInteger(value) ? String(value) : value.toFixed(1));
  const bar = el("i", { style: `background: linear-gradient(90deg, ${stops})` });
  return el("span.legend", {}, name, el("small", {}, end(scale.from)), bar, el("small", {}, end(scale.to)));
}

export const hatchLegend = (name) => el("span.legend", {}, el("i.hatch"), name);
