// A matrix as cells on a canvas.

import { el } from "./dom.js";

const scratch = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

// One pixel a cell, enlarged. Masked cells are hatched, so that "forbidden" never looks like "small".
export function paintCells(pen, { x, y, cell }, matrix, scale, mask) {
  const { rows, columns } = matrix;
  const image = new ImageData(columns, rows);
  const pixels = image.data;
  const [whole, quick] = [new Uint32Array(pixels.buffer), scale.pixels && matrix.thousandths];
  let hidden = null;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      if (mask && !mask.at(row, column)) {
        const first = column;
        while (column + 1 < columns && !mask.at(row, column + 1)) column++;
        hidden ??= new Path2D();
        hidden.rect(x + first * cell, y + row * cell, (column + 1 - first) * cell, cell);
        continue;
      }
      if (quick) {
        whole[row * columns + column] = scale.pixels[quick[row * columns + column]];
        continue;
      }
      const value = matrix.at(row, column);
      const colour = scale.colour(value);
      const start = 4 * (row * columns + column);
      for (let channel = 0; channel < 3; channel++) pixels[start + channel] = colour[channel];
      pixels[start + 3] = 255 * scale.opacity(value);
    }
  }
  if (scratch.canvas.width !== columns || scratch.canvas.height !== rows)
    Object.assign(scratch.canvas, { width: columns, height: rows });
  scratch.putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = cell * devicePixelRatio < 1;
  pen.drawImage(scratch.canvas, x, y, columns * cell, rows * cell);
  if (hidden) {
    pen.hatch ??= pen.createPattern(hatching(scale.hatch), "repeat");
    pen.fillStyle = pen.hatch;
    pen.fill(hidden);
  }
  if (cell < 9) return;
  for (let row = 1; row < rows; row++) pen.clearRect(x, y + row * cell - 1, columns * cell, 1);
  for (let column = 1; column < columns; column++) pen.clearRect(x + column * cell - 1, y, 1, rows * cell);
}

function hatching(colour) {
  const tile = el("canvas", { width: 6, height: 6 });
  const pen = tile.getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { fillStyle: colour, globalAlpha: 0.56 });
  for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1, 1);
  return tile;
}

export function penFor(canvas, width, height) {
  Object.assign(canvas, {
    width: Math.round(width * devicePixelRatio),
    height: Math.round(height * devicePixelRatio),
  });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
