// Keys. A key presses the control that names it in `data-key`. In a list of `data-item`s, only the current item's count.
"use strict";

const items = () => [...document.querySelectorAll("[data-item]")];
const placeKey = () => `item at ${location.pathname}${location.search}`;
const MOVES = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };

// The place is kept by position, so the next item becomes current when one is answered and leaves the list.
function moveTo(position, scroll) {
  const all = items();
  if (!all.length) return;
  const current = Math.max(0, Math.min(position, all.length - 1));
  for (const item of all) item.removeAttribute("aria-current");
  all[current].setAttribute("aria-current", "true");
  sessionStorage.setItem(placeKey(), current);
  if (!scroll) return;
  all[current].tabIndex = -1;
  all[current].focus({ preventScroll: true });
  if (current) all[current].scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
}

const currentPosition = () => Number(sessionStorage.getItem(placeKey()));

// On some keyboards the digits need Shift, and on others no key gives a Latin letter. The key's position then counts.
function keyOf({ key, code }) {
  const byPosition = /^Digit[1-9]$/.test(code) || (/^Key[A-Z]$/.test(code) && /^(?!\p{Script=Latin})[\p{L}\p{M}]+$/u.test(key));
  return (byPosition ? code.at(-1) : key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input[name=note]") && ["Escape", "Enter"].includes(event.key)) {
    event.preventDefault();
    event.target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select, textarea")) return;
  const key = keyOf(event);
  if (key in MOVES && items().length) {
    event.preventDefault();
    return moveTo(currentPosition() + MOVES[key], true);
  }
  // A held key must not answer pairs that nobody has seen, and nor must one pressed before the next pair shows.
  if (event.repeat || isSaving()) return;
  const control = [...document.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key === key && (one.closest("[data-item]")?.hasAttribute("aria-current") ?? true),
  );
  if (!control) return;
  event.preventDefault();
  const box = control.closest("[data-item]")?.getBoundingClientRect();
  if (box && (box.bottom < 0 || box.top > innerHeight)) moveTo(currentPosition(), true);
  else if (control.matches("input:not([type=checkbox])")) control.focus();
  else control.click();
});

for (const type of ["click", "focusin"]) {
  document.addEventListener(type, (event) => {
    const item = event.target.closest("[data-item]");
    if (item) moveTo(items().indexOf(item), false);
  });
}

document.addEventListener("htmx:afterSwap", (event) => {
  const { elt, verb } = event.detail.requestConfig;
  if (verb !== "post" || event.detail.xhr.status >= 400) return;
  const records = elt.dataset.returns?.split(" ").filter(Boolean) ?? [];
  // After an undo, the item that has come back becomes current.
  const holdsThem = (item) => records.every((id) => item.querySelector(`[data-record="${id}"]`));
  const returned = records.length ? items().findIndex(holdsThem) : -1;
  if (returned >= 0) moveTo(returned, true);
  else moveTo(elt.hasAttribute("data-next") ? 0 : currentPosition(), true);
});

moveTo(currentPosition(), currentPosition() > 0);
