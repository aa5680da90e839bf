// The search box. page.js loads it on first use.
import { PATIENCE_MS, openIndex } from "./files.js";
import { find } from "./query.js";
import { bestPart, quoter } from "./snippets.js";
import { queryWords, size } from "./terms.js";

const QUERY_CHARACTERS = 1000;
const RESULTS_AT_ONCE = 8;
const PAUSE_MS = 90;
const SLOW_MS = 150;

const form = document.querySelector(".kb-search");
const input = form.elements.q;
const home = new URL(form.getAttribute("action"), location.href);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const styles = new Map();

function addStyles(name) {
  if (styles.has(name)) return styles.get(name);
  const link = element("link", { rel: "stylesheet", href: new URL(name, import.meta.url) });
  const loading = new Promise((resolve, reject) => {
    Object.assign(link, { onload: resolve, onerror: reject });
    setTimeout(reject, PATIENCE_MS, new DOMException(name, "TimeoutError"));
  });
  loading.catch(() => styles.delete(name) && link.remove());
  document.head.append(link);
  styles.set(name, loading);
  return loading;
}

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

const filters = element("div", { class: "kb-search-roots", role: "group" });
const status = element("p", { class: "kb-search-status", "aria-hidden": "true" });
const note = element("p", { class: "kb-search-note", "aria-hidden": "true" });
// Outside the panel, since a screen reader misses what a region says as it is unhidden.
const spoken = element("p", { class: "kb-search-spoken", role: "status" });
const list = element("div", { id: "kb-results", role: "listbox", "aria-label": input.placeholder });
const more = element("button", { class: "kb-search-more", type: "button", hidden: "" });
const head = element("div", { class: "kb-search-head" }, status, note, filters);
const panel = element("div", { class: "kb-search-panel", hidden: "", tabindex: "0" }, head, list, more);
form.append(panel, spoken);
const combobox = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": false };
for (const [name, value] of Object.entries(combobox)) input.setAttribute(name, value);
// page.js may have given up on this file.
input.setCustomValidity("");
form.noValidate = false;

let index;
let opening;
let isIndexUsed = false;
let root = new URLSearchParams(location.search).get("in")?.toLowerCase() ?? "";
let found = { pages: [] };
let latest = 0;
let timer;
let running;

function show(open) {
  panel.hidden = !open;
  input.setAttribute("aria-expanded", open);
}

function tell(message, notes = "") {
  status.textContent = message;
  note.textContent = notes;
  spoken.textContent = `${message} ${notes}`.trim();
}

function remember(query) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ q: query, in: query && root })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history.replaceState({ ...history.state, kbList: null }, "", url);
}

// Asks which build the site has now.
const refresh = () => (opening ??= openIndex(home, index).then(adopt).finally(() => (opening = undefined)));

function adopt(opened) {
  if (opened === index) return index;
  if (!opened.roots.includes(root)) root = "";
  filters.setAttribute("aria-label", opened.strings.root);
  const choices = opened.roots.length > 1 ? ["", ...opened.roots] : [];
  filters.replaceChildren(
    ...choices.map((id) => element("button", { type: "button", value: id }, id || opened.strings.search_all_roots)),
  );
  more.textContent = opened.strings.search_more;
  return (index = opened);
}

async function result(page, place, { opened, meanings, quote }) {
  const { url, title, status: decision, sections } = await opened.text(page, bestPart(page, meanings));
  const { section, snippet, lead } = quote.passage(sections);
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
    { class: "kb-result", id: `kb-result-${place}`, role: "option", href, tabindex: "-1", "data-lead": lead },
    element("span", { class: "kb-result-badges" }, ...badges),
    element("strong", {}, ...quote.marked(title)),
    element("span", { class: "kb-result-section" }, ...(below ? quote.marked(section.heading) : [])),
    element("span", { class: "kb-result-text" }, ...quote.marked(snippet)),
  );
}

const results = (answer, from, to) =>
  Promise.all(answer.pages.slice(from, to).map((page, n) => result(page, from + n, answer)));

async function answerTo(query, opened) {
  const { strings } = opened;
  if (size(query) > QUERY_CHARACTERS) return { pages: [], message: strings.search_too_long };
  if (!queryWords(query).length) return { pages: [], message: query ? strings.search_no_words : strings.search_hint };
  isIndexUsed = true;
  const { pages, meanings, notes } = await find(opened, query);
  const kept = pages.filter((page) => !root || opened.rootsOf(page).includes(root));
  const counts = { root, count: kept.length, hidden: pages.length - kept.length };
  const message = strings[counts.hidden ? "search_filtered" : kept.length ? "search_found" : "search_nothing"];
  const said = new Set(notes.map((one) => filled(strings[`search_${one.kind}`], one)));
  return { opened, pages: kept, meanings, quote: quoter(meanings), message: filled(message, counts), notes: [...said].join(" ") };
}

// Answers from the build in hand while it asks for the site's, and answers again if they differ.
async function currentAnswer(query, count, isWanted) {
  async function attempt(opened) {
    const answer = await answerTo(query, opened);
    return { ...answer, links: isWanted() ? await results(answer, 0, count) : [] };
  }
  const held = index ?? (await refresh());
  const check = isIndexUsed && refresh();
  const [first] = await Promise.allSettled([attempt(held), check]);
  if (first.reason && !check) await refresh();
  if (index !== held) return attempt(index);
  if (first.reason) throw first.reason;
  return first.value;
}

function display(answer) {
  found = answer;
  tell(answer.message, answer.notes);
  list.replaceChildren(...(answer.links ?? []));
  more.hidden = list.children.length >= answer.pages.length;
  for (const button of filters.children) button.setAttribute("aria-pressed", button.value === root);
  select(-1);
  show(true);
}

// An answer that a later keystroke has overtaken fetches no text and shows nothing.
async function run(count) {
  const turn = ++latest;
  const isWanted = () => turn === latest;
  const query = input.value.trim();
  timer = clearTimeout(timer);
  remember(size(query) > QUERY_CHARACTERS ? "" : query);
  const left = history.state?.kbList;
  delete list.dataset.query;
  const waiting = { pages: [], message: form.dataset[found.hasFailed && found.query === query ? "again" : "slow"] };
  const slow = setTimeout(() => isWanted() && display(waiting), found.hasFailed ? 0 : SLOW_MS);
  let answer;
  try {
    const styled = ["../decisions.css", "box.css"].map(addStyles);
    [answer] = await Promise.all([currentAnswer(query, count ?? left?.count ?? RESULTS_AT_ONCE, isWanted), ...styled]);
  } catch (error) {
    answer = { pages: [], query, hasFailed: true, message: form.dataset[error.name === "TimeoutError" ? "late" : "failed"] };
  }
  clearTimeout(slow);
  if (!isWanted()) return;
  display(answer);
  list.dataset.query = query;
  panel.scrollTop = left?.scroll ?? 0;
  if (left) select(left.place);
}

const search = (count) => (running = run(count));

async function showMore() {
  const [answer, from, turn] = [found, list.children.length, latest];
  const isWanted = () => turn === latest && answer === found && from === list.children.length;
  const slow = setTimeout(() => isWanted() && tell(form.dataset.slow, answer.notes), SLOW_MS);
  const next = await results(answer, from, from + RESULTS_AT_ONCE).catch(() => refresh().then(() => [], () => []));
  clearTimeout(slow);
  if (!isWanted()) return;
  if (index !== answer.opened) return search(from + RESULTS_AT_ONCE);
  tell(next.length ? answer.message : index.strings.search_more_failed, answer.notes);
  list.append(...next);
  more.hidden = list.children.length >= answer.pages.length;
}

// Keeps the list for Back, and tells the next page what to show.
function leaveBy(link) {
  const kbList = { count: list.children.length, place: [...list.children].indexOf(link), scroll: panel.scrollTop };
  history.replaceState({ ...history.state, kbList }, "");
  const terms = found.meanings.flatMap((meaning) => meaning.terms);
  try {
    sessionStorage.setItem("kb-passage", JSON.stringify({ path: link.pathname, terms, lead: link.dataset.lead }));
  } catch {
    // Storage is turned off, and the link still leads to the section.
  }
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
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  leaveBy(link);
  close();
  input.blur();
});
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || !history.state?.kbList) return;
  input.focus();
  search();
});
for (const kind of ["pointerdown", "focusin"]) {
  document.addEventListener(kind, ({ target }) => form.contains(target) || close());
}

// Enter opens the chosen result, or else the first one for what is typed now. After a failure it retries.
export async function openResult() {
  if (found.hasFailed) return search();
  const awaited = timer || panel.hidden ? search() : running;
  await awaited;
  if (awaited !== running || timer || panel.hidden) return;
  list.children[Math.max(0, selected())]?.click();
}

search();
