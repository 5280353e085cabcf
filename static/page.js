// Keys, focus, messages and copying. Everything else is links, forms and htmx.
"use strict";

function showFailure(text) {
  const message = document.createElement("div");
  message.className = "message failure";
  message.setAttribute("role", "alert");
  message.appendChild(document.createElement("p")).textContent = text;
  document.getElementById("messages").replaceChildren(message);
}

const isQuiet = (event) => event.detail.requestConfig.elt.hasAttribute("data-quiet");

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input[name=note]") && ["Escape", "Enter"].includes(event.key)) {
    event.preventDefault();
    event.target.blur();
    return;
  }
  // A held key must not answer pairs that nobody has seen, and nor must one pressed before the next pair shows.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key.toLowerCase());
  if (!control || document.querySelector("form.htmx-request")) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

document.addEventListener("click", async (event) => {
  event.target.closest("[data-dismiss]")?.closest(".message").remove();
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.querySelector(button.dataset.copy);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: press Ctrl-C";
  }
});

// A page that follows the run is redrawn, and what the user has typed on it must survive that.
let unsaved = [];
document.addEventListener("htmx:beforeSwap", (event) => {
  // A form's answer redraws the page anyway, and would be lost if the form were replaced first.
  if (isQuiet(event) && event.detail.target.id === "view" && document.querySelector("form.htmx-request")) {
    event.detail.shouldSwap = false;
  }
  const typed = [...document.querySelectorAll("input[id]:not([type=file])")].filter((one) => one.value !== one.defaultValue);
  unsaved = isQuiet(event) ? typed.map((one) => [one.id, one.value, one.selectionStart]) : [];
});

document.addEventListener("htmx:afterSwap", (event) => {
  for (const [id, value, caret] of unsaved) {
    const input = document.getElementById(id);
    if (input && input.value !== value) {
      input.value = value;
      input.setSelectionRange(caret, caret);
    }
  }
  const { elt, verb } = event.detail.requestConfig;
  if (verb !== "post") return;
  if (elt.hasAttribute("data-next")) scrollTo(0, 0);
  if (document.activeElement === document.body) document.getElementById("main").focus({ preventScroll: true });
});

document.addEventListener("htmx:sendError", () => {
  showFailure("Twinsift cannot be reached, so nothing new was saved. Start it again, then reload this page.");
});

// Some browsers restore a page from memory on going back, which would show clusters as they were.
addEventListener("pageshow", (event) => event.persisted && location.reload());
