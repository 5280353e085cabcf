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
const DOUBLE_TAP_MS = 350;
let redrawn = -Infinity;
document.addEventListener("click", (event) => {
  if (!event.target.closest("form[hx-post] button")) return;
  const tappedTwice = event.pointerType === "touch" && event.timeStamp - redrawn < DOUBLE_TAP_MS;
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

// When a page is redrawn, all that the user has typed, ticked, chosen or opened outside the form that was sent must survive.
// A draft waits until its control is on the page again, as a pair's note does while an undo shows the pair before it.
const drafts = new Map();
let focused = "";

const controlsIn = (part) => [...part.querySelectorAll("input:not([type=hidden], [data-drop] *), textarea, select, details[id]")];

function nameOf(control) {
  if (control.id || !control.form) return control.id;
  const namesakes = [...control.form.elements].filter((one) => one.name === control.name);
  return `${control.form.getAttribute("action")} ${control.name} ${namesakes.indexOf(control)}`;
}

// What the user has changed in a control, or something false if it is as it was drawn.
function stateOf(control) {
  if (control.matches("details")) return control.open && { open: true };
  if (control.type === "file") return control.files.length && { files: control.files };
  if (control.matches("[type=checkbox], [type=radio]")) return control.checked !== control.defaultChecked && { checked: control.checked };
  const first = control.matches("select") ? (control.querySelector("[selected]") ?? control.options[0])?.value : control.defaultValue;
  return control.value !== first && { value: control.value, selectionStart: control.selectionStart };
}

function draftsIn(part, { elt, verb }) {
  const sent = (form) => form === elt || (verb === "post" && form?.matches(elt.getAttribute("hx-include")));
  const wasSent = (control) => sent(control.form) || (control.matches("details:not(#agreed, .spellings)") && control.contains(elt));
  return controlsIn(part).filter((control) => stateOf(control) && !wasSent(control)).map((control) => [nameOf(control), stateOf(control)]);
}

function restoreDrafts() {
  for (const control of drafts.size ? controlsIn(document) : []) {
    const { selectionStart, ...state } = drafts.get(nameOf(control)) ?? {};
    drafts.delete(nameOf(control));
    const isGone = "value" in state && control.options && ![...control.options].some((one) => one.value === state.value);
    if (!isGone) Object.assign(control, state);
    if (Number.isInteger(selectionStart)) control.setSelectionRange(selectionStart, selectionStart);
  }
}

// On a slow link, one answer may redraw the page while another request is under way, and so replace that one's target.
document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.requestConfig.verb === "post") {
    detail.xhr.addEventListener("readystatechange", () => (detail.target = document.getElementById(detail.target.id)));
  } else {
    // A refresh whose target has gone is dropped. It is out of date, and its swap would take the preserved drop zone away.
    detail.elt.addEventListener("htmx:beforeOnLoad", (event) => event.detail.target.isConnected || event.preventDefault(), { once: true });
  }
});

// An action may lead to the same paper under another address, at once or by way of a page that asks first.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const next = event.detail.xhr.getResponseHeader("HX-Redirect");
  if (!next) return;
  const back = new URL(next, location).searchParams.get("back") ?? next;
  const kept = draftsIn(document, event.detail.requestConfig).filter(([, state]) => !state.files);
  if (kept.length) sessionStorage.setItem(`drafts at ${back}`, JSON.stringify(kept));
});

{
  const key = `drafts at ${location.pathname}${location.search}`;
  for (const [name, state] of JSON.parse(sessionStorage.getItem(key) ?? "[]")) drafts.set(name, state);
  sessionStorage.removeItem(key);
  restoreDrafts();
}

document.addEventListener("htmx:beforeSwap", (event) => {
  const { elt } = event.detail.requestConfig;
  // A form's answer redraws the page anyway, and would be lost if the form were replaced first.
  const redraws = elt.hasAttribute("data-preview") || (isQuiet(event) && event.detail.target.id === "view");
  if (redraws && isSaving()) event.detail.shouldSwap = false;
  if (!event.detail.shouldSwap) return;
  focused = controlsIn(event.detail.target).includes(document.activeElement) ? nameOf(document.activeElement) : "";
  if (document.activeElement.form === elt) focused = "";
  for (const [name, state] of draftsIn(event.detail.target, event.detail.requestConfig)) drafts.set(name, state);
});

document.addEventListener("htmx:afterSwap", (event) => {
  restoreDrafts();
  // Only now is a field open and filled in, so that it can take the focus back.
  if (focused) controlsIn(document).find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
  focused = "";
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

document.addEventListener("htmx:sendError", ({ target }) => {
  // A form whose request may have had an effect says so itself, and what it showed of its progress goes.
  const own = target.dataset.ifLost;
  if (own) document.querySelectorAll("[data-progress]").forEach((part) => part.remove());
  showFailure(`${own ?? "Twinsift cannot be reached, so nothing new was saved."} Start it again, then reload this page.`).dataset.unreachable = "";
});

// A message goes once it may no longer be true: the server is back, the input is being mended, or the run has moved on.
document.addEventListener("htmx:beforeOnLoad", () => clearMessages("[data-unreachable]"));
document.addEventListener("input", () => clearMessages(".failure:not([data-unreachable])"));
document.addEventListener("run-moved", () => clearMessages(".failure[data-refusal]"));

// Some browsers restore a page from memory on going back, which would show clusters as they were.
addEventListener("pageshow", (event) => event.persisted && location.reload());
