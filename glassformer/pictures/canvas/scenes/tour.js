// The tour's buttons. The arrow keys and a clicker's page keys work anywhere on the page.

import { el } from "../dom.js";

export function tourScene(root, { titles, stop, back, next, present, say }, { send, signal }) {
  const control = (name, changes) =>
    el(`button.control.${name}`, {
      "aria-label": say[`tour_${name}`],
      title: say[`tour_${name}`],
      disabled: changes ? null : "",
      onclick: () => send(changes),
    });
  const dots = titles.map((title, i) =>
    el("button.dot", {
      title,
      "aria-label": title,
      "aria-current": i === stop,
      onclick: () => send({ stop: i }),
    }),
  );
  const presenting = el(
    "button.link",
    { onclick: () => send({ present: 1 - present }) },
    present ? say.stop_presenting : say.present,
  );
  root.append(
    el(
      ".player.tour",
      { "data-testid": "tour", "data-stop": stop },
      control("back", back),
      el("span.dots", {}, dots),
      control("forward", next),
      presenting,
    ),
  );

  function onKey(event) {
    const move = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 }[event.key];
    const isTyping = event.key.startsWith("Arrow") && event.target.matches("input, select, textarea");
    if (event.key === "Escape" && present) send({ present: 0 });
    if (!move || isTyping || event.defaultPrevented || event.altKey || event.metaKey) return;
    event.preventDefault();
    // A player on the page takes the key until it has run out of steps.
    const isFree = document.dispatchEvent(
      new CustomEvent("glassformer-step", { detail: move, cancelable: true }),
    );
    const changes = move > 0 ? next : back;
    if (isFree && changes) send(changes);
  }
  window.addEventListener("keydown", onKey, { signal });
  // Take the arrow keys from the tab that was just clicked.
  if (document.activeElement.closest(".st-key-tabs")) document.activeElement.blur();
}
