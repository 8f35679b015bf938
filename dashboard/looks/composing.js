// While pinyin is being composed, Enter, Esc and the arrows belong to the input method, not to the page.
// Safari ends the composition before it sends that Enter, which then only its key code gives away.

const COMPOSING = 229;

function keepFromPage(event) {
  if (event.isComposing || event.keyCode === COMPOSING) event.stopImmediatePropagation();
}

window.addEventListener("keydown", keepFromPage, { capture: true });
