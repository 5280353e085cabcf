// The drop zone: dropped files and folders, the size limit and the progress bar.
"use strict";

const zone = () => document.querySelector("[data-drop]");

function send(files) {
  const form = zone();
  const most = Number(form.dataset.mostBytes);
  const limit = `${most / 2 ** 30} GiB`;
  const huge = files.find((file) => file.size > most);
  if (huge) return showFailure(`${huge.name} is larger than ${limit}, so nothing was added. Export it in parts.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > most) {
    return showFailure(`Together these files are larger than ${limit}. Add them a few at a time.`);
  }
  if (!files.length) return;
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  for (const input of form.querySelectorAll("[type=file]")) input.value = "";
  form.querySelector("[type=file]").files = chosen.files;
  form.querySelector("progress").hidden = false;
  form.requestSubmit();
}

// A file from a folder is named by its path, which is how the server tells that it came in one.
const atPath = (file, path) => (path.includes("/") ? new File([file], path) : file);

async function filesUnder(entry) {
  if (entry.isFile) {
    return [atPath(await new Promise((resolve, reject) => entry.file(resolve, reject)), entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const files = [];
  for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of more) files.push(...(await filesUnder(child)));
  }
  return files;
}

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-drop] [type=file]")) {
    send([...event.target.files].map((file) => atPath(file, file.webkitRelativePath)));
  }
});

document.addEventListener("dragover", (event) => {
  if (!zone()) return;
  event.preventDefault();
  zone().classList.add("over");
});

document.addEventListener("dragleave", () => zone()?.classList.remove("over"));

document.addEventListener("drop", async (event) => {
  if (!zone()) return;
  event.preventDefault();
  zone().classList.remove("over");
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.some((entry) => entry.isDirectory)) send((await Promise.all(entries.map(filesUnder))).flat());
  else send([...event.dataTransfer.files]);
});

document.addEventListener("htmx:xhr:progress", (event) => {
  if (event.target === zone() && event.detail.total) zone().querySelector("progress").value = event.detail.loaded / event.detail.total;
});

document.addEventListener("htmx:afterRequest", (event) => {
  if (event.target === zone()) zone().querySelector("progress").hidden = true;
});
