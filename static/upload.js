// The drop zone: dropped files and folders, the queue of uploads and the progress bar.
"use strict";

// The form has hx-preserve, so a file dialog that is open while the page is redrawn still reports to it.
const zone = () => document.querySelector("[data-drop]");
const waiting = [];
let sending = false;
// What the server said of earlier uploads, such as that a file was repeated, outlasts the answers to later ones.
let notes = [];

// Files go in as few requests as the limit allows. One that is past the limit is only named.
function enqueue(files) {
  // A project file, dropped on the first page, may have any size.
  const restores = zone().id === "start" && files.length === 1 && files[0].name.endsWith(".twinsift");
  const most = restores ? Infinity : Number(zone().dataset.mostBytes);
  let upload = null;
  for (const file of files) {
    if (!upload || (file.size <= most && upload.size + file.size > most)) {
      upload = { files: [], too_large: [], size: 0 };
      waiting.push(upload);
    }
    if (file.size > most) {
      upload.too_large.push(file.name);
    } else {
      upload.files.push(file);
      upload.size += file.size;
    }
  }
  showQueue();
  if (!sending) sendAll();
}

async function sendAll() {
  sending = true;
  const failed = [];
  while (waiting.length && zone()) {
    const { files, too_large } = waiting[0];
    const form = zone();
    form.arrived = false;
    const arrived = await htmx.ajax("post", form.action, { source: form, values: { files, too_large } }).then(() => form.arrived, () => false);
    if (!arrived) failed.push(...files.map((file) => file.name));
    waiting.shift();
    showQueue();
  }
  sending = false;
  if (failed.length) {
    const cause = document.querySelector("#messages .failure p")?.textContent ?? "";
    const shown = notes.filter((note) => note.isConnected);
    showFailure(`${cause} Add these again: ${failed.slice(0, 20).join(", ")}${failed.length > 20 ? " and the rest" : ""}.`.trim()).before(...shown);
  }
}

function showQueue() {
  const later = waiting.slice(1).reduce((sum, upload) => sum + upload.files.length, 0);
  zone()?.querySelector("progress").toggleAttribute("hidden", !waiting.length);
  const note = zone()?.querySelector("[data-waiting]");
  if (note) note.textContent = later ? `${later} more file${later === 1 ? " waits its" : "s wait their"} turn.` : "";
}

// A file from a folder is named by its path, which is how the server tells that it came in one.
const atPath = (file, path) => (path.includes("/") ? new File([file], path) : file);

async function filesUnder(entry) {
  if (entry.isFile) {
    return [atPath(await new Promise((resolve, reject) => entry.file(resolve, reject)), entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  // A folder's entries come some at a time, and an empty list ends them.
  while (true) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return files;
    for (const child of children) files.push(...(await filesUnder(child)));
  }
}

document.addEventListener("change", (event) => {
  if (!event.target.matches("[data-drop] [type=file]")) return;
  const files = [...event.target.files].map((file) => atPath(file, file.webkitRelativePath));
  event.target.value = "";
  enqueue(files);
});

document.addEventListener("dragover", (event) => {
  if (!zone() || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone().classList.add("over");
});

document.addEventListener("dragleave", () => zone()?.classList.remove("over"));

document.addEventListener("drop", async (event) => {
  if (!zone() || !event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone().classList.remove("over");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.some((entry) => entry.isDirectory)) enqueue((await Promise.all(entries.map(filesUnder))).flat());
  else enqueue([...event.dataTransfer.files]);
});

document.addEventListener("htmx:xhr:progress", (event) => {
  if (event.target === zone() && event.detail.total) zone().querySelector("progress").value = event.detail.loaded / event.detail.total;
});

document.addEventListener("htmx:beforeOnLoad", (event) => {
  const form = zone();
  if (event.target !== form) return;
  form.arrived = event.detail.xhr.status < 400;
  notes = notes.filter((note) => note.isConnected);
  // From the first page, the new project's files are shown in place.
  const shown = new URL(event.detail.xhr.responseURL);
  if (form.arrived && shown.pathname.endsWith("/files") && shown.pathname !== location.pathname) history.replaceState(null, "", shown);
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (!event.detail.requestConfig.elt.hasAttribute("data-drop")) return;
  const place = document.getElementById("messages");
  const fresh = [...place.querySelectorAll(".warning")];
  notes = notes.filter((note) => !fresh.some((one) => one.isEqualNode(note)));
  place.prepend(...notes);
  notes.push(...fresh);
});

addEventListener("beforeunload", (event) => {
  if (waiting.length > 1 || (waiting.length && !zone().arrived)) event.preventDefault();
});
