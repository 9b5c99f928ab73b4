// Keyboard shortcuts, and corrections that leave the page where it is.

import { ask, discardHeld } from "./live.js";

const refused = document.getElementById("refused");

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement.closest("[data-row]"));
  (at < 0 ? rows.find((row) => row.getBoundingClientRect().top >= 0) : rows[at + by])?.focus();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".correct[open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

function shortcut(key) {
  const named = [...document.querySelectorAll("[data-key]")].find((it) => it.dataset.key === key);
  const row = document.activeElement.closest("[data-row]");
  if (key === "enter") return row === document.activeElement && row.querySelector("a");
  if (key === "c") return row?.querySelector(".correct summary");
  // A correction cannot be taken back, so a stray digit does nothing until the menu is open.
  return named ?? document.querySelectorAll(".correct[open] button")[key - 1];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const key = event.key.toLowerCase();
  if (key === "escape") return closeMenus();
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const control = shortcut(key);
  // A key held down must not label headlines that nobody has read.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

document.addEventListener("click", (event) => closeMenus(event.target.closest(".correct")));

document.addEventListener("submit", async (event) => {
  if (!event.target.matches("[data-in-place]")) return;
  event.preventDefault();
  const { id } = event.target.closest("[data-row]");
  try {
    const story = await ask(event.submitter.getAttribute("formaction"), { method: "POST" });
    discardHeld();
    // New stories may be held back from this list, so the row is brought up to date by itself.
    const next = new DOMParser().parseFromString(story, "text/html").getElementById(id);
    const row = document.getElementById(id);
    if (next && row) {
      row.className = next.className;
      row.querySelector(".verdict").replaceWith(next.querySelector(".verdict"));
      row.querySelector(".risk")?.remove();
      row.querySelector(".meta").prepend(...next.querySelectorAll(".risk"));
    }
    row?.focus({ preventScroll: true });
    closeMenus();
    refused.hidden = true;
  } catch (error) {
    refused.textContent = `The correction was not saved. ${error.message}`;
    refused.hidden = false;
  }
});
