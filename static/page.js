// Focus, messages, folding and copying. Everything else is links, forms and htmx.
"use strict";

function showFailure(text) {
  const message = document.createElement("div");
  message.className = "message failure";
  message.setAttribute("role", "alert");
  message.appendChild(document.createElement("p")).textContent = text;
  document.getElementById("messages").replaceChildren(message);
  message.scrollIntoView({ block: "nearest" });
  return message;
}

const clearMessages = (which) => document.querySelectorAll(`#messages ${which}`).forEach((message) => message.remove());

const isQuiet = (event) => event.detail.requestConfig.elt.hasAttribute("data-quiet");

const isSaving = () => document.querySelector("form.htmx-request[hx-post]:not([data-drop])");

// The second click of a double click would land on the next pair, which nobody has seen.
let redrawn = -Infinity;
document.addEventListener("click", (event) => {
  if (!event.target.closest("form[hx-post] button")) return;
  const tappedTwice = event.pointerType === "touch" && event.timeStamp - redrawn < 350;
  if (event.detail > 1 || tappedTwice || isSaving()) event.preventDefault();
}, true);

document.addEventListener("click", async (event) => {
  event.target.closest("[data-dismiss]")?.closest(".message").remove();
  const unfold = event.target.closest("[data-unfold]");
  if (unfold) {
    const open = unfold.ariaExpanded !== "true";
    unfold.ariaExpanded = open;
    unfold.textContent = open ? "Show less" : "Show all";
  }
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

// When a page is redrawn, all that the user has typed, ticked or opened outside the form that was sent must survive.
let unsaved = [];
let focused = "";

function isChanged(control) {
  if (control.matches("details")) return control.open;
  if (control.matches("select")) return [...control.options].some((one, n) => one.selected !== (one.defaultSelected || (!n && !control.querySelector("[selected]"))));
  return control.type === "checkbox" ? control.checked !== control.defaultChecked : control.value !== control.defaultValue;
}

document.addEventListener("htmx:beforeSwap", (event) => {
  const { elt } = event.detail.requestConfig;
  // A form's answer redraws the page anyway, and would be lost if the form were replaced first.
  const redraws = elt.hasAttribute("data-preview") || (isQuiet(event) && event.detail.target.id === "view");
  if (redraws && isSaving()) event.detail.shouldSwap = false;
  focused = document.activeElement.id;
  const wasSent = (control) => control.form === elt || (control.matches("details:not(.more, .spellings)") && control.contains(elt));
  unsaved = [...event.detail.target.querySelectorAll(":is(input:not([type=file]), textarea, select, details)[id]")]
    .filter((control) => isChanged(control) && !wasSent(control))
    .map(({ id, value, checked, open, selectionStart }) => ({ id, value, checked, open, selectionStart }));
});

document.addEventListener("htmx:afterSwap", (event) => {
  for (const { id, value, checked, open, selectionStart } of unsaved) {
    const control = document.getElementById(id);
    if (control?.matches("details")) control.open = open;
    else if (control?.type === "checkbox") control.checked = checked;
    else if (control && control.value !== value) {
      control.value = value;
      if (Number.isInteger(selectionStart)) control.setSelectionRange(selectionStart, selectionStart);
    }
  }
  // The field that had the focus could not take it back while its details were closed.
  if (unsaved.length && focused && document.activeElement.id !== focused) document.getElementById(focused)?.focus();
  unsaved = [];
  const { elt, verb } = event.detail.requestConfig;
  if (event.detail.xhr.status >= 400) return document.querySelector("#messages .failure")?.scrollIntoView({ block: "nearest" });
  if (elt.hasAttribute("data-address")) history.replaceState(null, "", event.detail.xhr.responseURL);
  if (verb !== "post") return;
  redrawn = performance.now();
  if (elt.hasAttribute("data-next")) scrollTo(0, 0);
  if (document.activeElement === document.body) document.getElementById("main").focus({ preventScroll: true });
});

// A box with data-ticks stands for all the boxes in its section.
document.addEventListener("change", (event) => {
  if (!event.target.matches("[data-ticks]")) return;
  for (const box of event.target.closest("section").querySelectorAll("[type=checkbox]")) box.checked = event.target.checked;
});

document.addEventListener("htmx:sendError", () => {
  showFailure("Twinsift cannot be reached, so nothing new was saved. Start it again, then reload this page.").dataset.unreachable = "";
});

// A message goes once it may no longer be true: the server is back, the input is being mended, or the run has moved on.
document.addEventListener("htmx:beforeOnLoad", () => clearMessages("[data-unreachable]"));
document.addEventListener("input", () => clearMessages(".failure:not([data-unreachable])"));
document.addEventListener("run-moved", () => clearMessages(".failure[data-refusal]"));

// Some browsers restore a page from memory on going back, which would show clusters as they were.
addEventListener("pageshow", (event) => event.persisted && location.reload());
