// Following a mouse or a finger, with a tooltip.

import { el } from "./dom.js";
import { clamp } from "./numbers.js";

export function tooltip(root) {
  const tip = root.appendChild(el(".tip", { hidden: "", "data-testid": "tooltip" }));
  return {
    hide: () => (tip.hidden = true),
    show(event, ...lines) {
      tip.replaceChildren(
        ...lines
          .flat()
          .filter(Boolean)
          .map((line) => el("div", {}, line)),
      );
      tip.hidden = false;
      const below = event.clientY + 18 + tip.offsetHeight < innerHeight && event.pointerType !== "touch";
      tip.style.left = `${clamp(event.clientX + 14, 4, innerWidth - tip.offsetWidth - 8)}px`;
      tip.style.top = `${event.clientY + (below ? 18 : -18 - tip.offsetHeight)}px`;
    },
  };
}

// A finger has no hover: what it touched stays lit until it touches something else.
export const pointing = (onPoint, onLeave) => ({
  onpointermove: onPoint,
  onpointerdown: onPoint,
  onpointerleave: (event) => event.pointerType === "touch" || onLeave(),
});
