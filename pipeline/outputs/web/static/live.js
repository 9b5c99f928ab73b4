// Keeps the parts of a page marked `data-live` current, without moving what is being read.

const ASK_MS = 2000;
const REDRAW_MS = 30000;
const PATIENCE_MS = 15000;

const offline = document.getElementById("offline");
const held = document.getElementById("held");
const title = document.title;
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const drawn = new Map();
let fresh = null;
let latest = document.body.dataset.latest;
let loadedAt = document.body.dataset.zone === zone ? Date.now() : 0;
let heardAt = new Date();

export async function ask(url, options = {}) {
  const response = await fetch(new URL(url, location.origin + location.pathname), {
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...options,
  }).catch(() => {
    throw new Error("newsvane cannot be reached.");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text.slice(0, 300));
  return text;
}

function arrivals(next) {
  const rows = [...next.querySelectorAll(".headlines > li")];
  const known = rows.findLastIndex((row) => document.getElementById(row.id));
  const candidates = known < 0 ? rows : rows.slice(0, known);
  return candidates.filter((row) => !document.getElementById(row.id));
}

function inUse(region, arrived) {
  const selection = getSelection();
  return (
    region.querySelector(".correct[open]") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    (arrived.length > 0 && scrollY > 0 && region.getBoundingClientRect().top < 0)
  );
}

function replace(region, next, arrived) {
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const opened = [...region.querySelectorAll("details[open]:not(.correct) > summary")];
  drawn.set(region.id, next.innerHTML);
  region.replaceChildren(...next.cloneNode(true).childNodes);
  for (const row of arrived) document.getElementById(row.id).classList.add("arrived");
  for (const { id } of opened) document.getElementById(id)?.parentNode.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function draw(force = false) {
  if (!fresh) return;
  let waiting = 0;
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(region.id);
    if (!next || next.innerHTML === drawn.get(region.id)) continue;
    const arrived = arrivals(next);
    if (!force && inUse(region, arrived)) waiting += arrived.length;
    else replace(region, next, arrived);
  }
  held.hidden = !waiting;
  held.textContent = `Show ${waiting} new ${waiting === 1 ? "story" : "stories"}`;
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

// After a change, a copy that was held back would undo it on screen.
export function discardHeld() {
  fresh = null;
}

async function load() {
  const text = await ask(location.search);
  fresh = new DOMParser().parseFromString(text, "text/html");
  latest = fresh.body.dataset.latest;
  loadedAt = Date.now();
  draw();
}

async function watch() {
  const began = performance.now();
  try {
    if (!document.hidden) {
      if (Date.now() - loadedAt > REDRAW_MS || (await ask("latest")) !== latest) await load();
      heardAt = new Date();
      offline.hidden = true;
    }
  } catch (error) {
    const since = heardAt.toLocaleTimeString([], { timeStyle: "short" });
    offline.textContent = `Not updated since ${since}. ${error.message}`;
    offline.hidden = false;
    loadedAt = 0;
  }
  // A page that is slow to make is asked for less often, since labelling shares the processor.
  setTimeout(watch, Math.min(REDRAW_MS, Math.max(ASK_MS, 20 * (performance.now() - began))));
}

held.addEventListener("click", () => {
  draw(true);
  scrollTo(0, 0);
  document.querySelector(".headlines > li")?.focus();
});
addEventListener("scrollend", () => draw());
document.addEventListener("toggle", () => draw(), true);

document.cookie = `newsvane_zone=${encodeURIComponent(zone)}; SameSite=Lax; Max-Age=31536000`;
for (const region of document.querySelectorAll("[data-live]")) drawn.set(region.id, region.innerHTML);
if (latest) setTimeout(watch, loadedAt ? ASK_MS : 0);
