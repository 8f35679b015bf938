// Tensors as Python packs them.

import { range } from "./numbers.js";

// A packed tensor, as a list of its last two axes' matrices.
export function matrices({ shape, type, bytes, large }) {
  const decoded = (text) =>
    (Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))).buffer;
  let all = new { "torch.float32": Float32Array, "torch.int16": Int16Array, "torch.uint8": Uint8Array }[type](
    decoded(bytes),
  );
  const unit = large == null ? 1 : 0.001;
  if (large != null) {
    const rest = new Int16Array(decoded(large));
    all = new Int16Array(all);
    for (let i = all.indexOf(255), next = 0; i >= 0; i = all.indexOf(255, i + 1)) all[i] = rest[next++];
  }
  const [rows, columns] = shape.slice(-2);
  return range(all.length / (rows * columns)).map((index) => {
    const values = all.subarray(index * rows * columns, (index + 1) * rows * columns);
    return {
      rows,
      columns,
      thousandths: large != null && values,
      at: (row, column) => values[row * columns + column] * unit,
    };
  });
}
