// The search box. page.js loads it on first use.
import { openIndex } from "./files.js";
import { rank } from "./ranking.js";
import { bestPart, quoter } from "./snippets.js";
import { queryWords, size } from "./terms.js";

const QUERY_CHARACTERS = 1000;
const RESULTS_AT_ONCE = 8;
const PAUSE_MS = 90;

const form = document.querySelector(".kb-search");
const input = form.elements.q;
const home = new URL(form.getAttribute("action"), location.href);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function addStyles(name) {
  const link = element("link", { rel: "stylesheet", href: new URL(name, import.meta.url) });
  document.head.append(link);
  return new Promise((resolve) => (link.onload = link.onerror = resolve));
}

const filters = element("div", { class: "kb-search-roots", role: "group" });
const status = element("p", { class: "kb-search-status", "aria-hidden": "true" });
// Outside the panel, since a screen reader misses what a region says as it is unhidden.
const spoken = element("p", { class: "kb-search-spoken", role: "status" });
const list = element("div", { id: "kb-results", role: "listbox", "aria-label": input.placeholder });
const more = element("button", { class: "kb-search-more", type: "button", hidden: "" });
const head = element("div", { class: "kb-search-head" }, status, filters);
const panel = element("div", { class: "kb-search-panel", hidden: "", tabindex: "0" }, head, list, more);
const styled = Promise.all(["../decisions.css", "box.css"].map(addStyles));
form.append(panel, spoken);
const combobox = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": false };
for (const [name, value] of Object.entries(combobox)) input.setAttribute(name, value);

let index;
let root = new URLSearchParams(location.search).get("in")?.toLowerCase() ?? "";
let found = { pages: [] };
let latest = 0;
let timer;
let running;

function show(open) {
  panel.hidden = !open;
  input.setAttribute("aria-expanded", open);
}

function tell(message) {
  status.textContent = spoken.textContent = message;
}

function remember(query) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ q: query, in: query && root })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}

async function load() {
  const opened = await openIndex(home);
  if (!opened.roots.includes(root)) root = "";
  filters.setAttribute("aria-label", opened.strings.root);
  const choices = opened.roots.length > 1 ? ["", ...opened.roots] : [];
  filters.replaceChildren(
    ...choices.map((id) => element("button", { type: "button", value: id }, id || opened.strings.search_all_roots)),
  );
  more.textContent = opened.strings.search_more;
  return opened;
}

async function result(page, place, { opened, meanings, quote }) {
  const { url, title, status: decision, sections } = await opened.text(page, bestPart(page, meanings));
  const { section, snippet } = quote.passage(sections);
  const below = section?.anchor && section.heading !== title;
  const labels = opened.roots.length > 1 ? opened.rootsOf(page) : [];
  const badges = labels.map((id) => element("span", { class: "kb-root" }, id));
  if (decision) {
    const attributes = { class: `kb-badge kb-${decision}` };
    badges.unshift(element("span", attributes, opened.strings[`status_${decision}`]));
  }
  const href = below ? `${url}#${encodeURIComponent(section.anchor)}` : url;
  return element(
    "a",
    { class: "kb-result", id: `kb-result-${place}`, role: "option", href, tabindex: "-1" },
    element("span", { class: "kb-result-badges" }, ...badges),
    element("strong", {}, ...quote.marked(title)),
    element("span", { class: "kb-result-section" }, ...(below ? quote.marked(section.heading) : [])),
    element("span", { class: "kb-result-text" }, ...quote.marked(snippet)),
  );
}

const results = (from, answer) =>
  Promise.all(answer.pages.slice(from, from + RESULTS_AT_ONCE).map((page, n) => result(page, from + n, answer)));

async function answerTo(query) {
  const opened = await (index ??= load());
  const { strings } = opened;
  if (size(query) > QUERY_CHARACTERS) return { pages: [], message: strings.search_too_long };
  const words = queryWords(query);
  if (!words.length) return { pages: [], message: query ? strings.search_no_words : strings.search_hint };
  const { pages, meanings } = await rank(opened, words);
  const kept = pages.filter((page) => !root || opened.rootsOf(page).includes(root));
  const message = kept.length ? strings.search_found.replace("{count}", kept.length) : strings.search_nothing;
  return { opened, pages: kept, meanings, quote: quoter(meanings), message };
}

// An answer that a later keystroke has overtaken fetches no text and shows nothing.
async function run() {
  const turn = ++latest;
  const query = input.value.trim();
  let answer;
  let shown = [];
  timer = clearTimeout(timer);
  remember(size(query) > QUERY_CHARACTERS ? "" : query);
  try {
    answer = await answerTo(query);
    if (turn === latest) shown = await results(0, answer);
  } catch {
    index = undefined;
    answer = { pages: [], message: form.dataset.failed };
  }
  await styled;
  if (turn !== latest) return;
  found = answer;
  tell(answer.message);
  list.replaceChildren(...shown);
  list.dataset.query = query;
  more.hidden = shown.length >= answer.pages.length;
  for (const button of filters.children) button.setAttribute("aria-pressed", button.value === root);
  panel.scrollTop = 0;
  select(-1);
  show(true);
}

const search = () => (running = run());

async function showMore() {
  const [answer, from] = [found, list.children.length];
  const next = await results(from, answer).catch(() => []);
  if (answer !== found || from !== list.children.length) return;
  if (!next.length) tell(form.dataset.failed);
  list.append(...next);
  more.hidden = list.children.length >= answer.pages.length;
}

const selected = () => [...list.children].findIndex((link) => link.getAttribute("aria-selected") === "true");

function select(place) {
  [...list.children].forEach((link, at) => link.setAttribute("aria-selected", at === place));
  if (list.children[place]) input.setAttribute("aria-activedescendant", list.children[place].id);
  else input.removeAttribute("aria-activedescendant");
  list.children[place]?.scrollIntoView({ block: "nearest" });
}

async function move(step) {
  if (panel.hidden) return search();
  if (step > 0 && selected() === list.children.length - 1 && !more.hidden) await showMore();
  select(Math.max(-1, Math.min(selected() + step, list.children.length - 1)));
}

function close() {
  latest++;
  timer = clearTimeout(timer);
  // A tab may stay open while the site is published again, which renumbers the pages.
  index = undefined;
  spoken.textContent = "";
  select(-1);
  show(false);
}

input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE_MS);
});
input.addEventListener("focus", () => panel.hidden && search());
form.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    event.preventDefault();
    close();
    remember("");
    document.activeElement.blur();
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    input.focus();
    move(event.key === "ArrowDown" ? 1 : -1);
  }
});
filters.addEventListener("click", ({ target }) => {
  if (target === filters) return;
  root = target.value;
  input.focus();
  search();
});
more.addEventListener("click", async () => {
  const [first, byKeyboard] = [list.children.length, more.matches(":focus-visible")];
  await showMore();
  if (!byKeyboard || panel.hidden) return;
  // The button may now be hidden, and the focus would go with it.
  input.focus();
  select(first);
});
list.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  close();
  input.blur();
});
for (const kind of ["pointerdown", "focusin"]) {
  document.addEventListener(kind, ({ target }) => form.contains(target) || close());
}

// Enter opens the chosen result, or else the first one for what is typed now.
export async function openResult() {
  await (timer || panel.hidden ? search() : running);
  list.children[Math.max(0, selected())]?.click();
}

search();
