// Reads the files that kbpublic/search/static_index.py writes, each when it is first needed.

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
const COMPLETIONS_SEEN = 200;
const PAGES_PER_HASH = 16;
export const PATIENCE_MS = 10_000;

async function download(url, options) {
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return response.json();
}

// Gives `held` back if the site still has that build.
export async function openIndex(home, held) {
  const about = await download(new URL("search/index.json", home), { cache: "no-cache" });
  const build = JSON.stringify(about);
  if (build === held?.build) return held;
  const { starts, width, hashes } = about;
  const own = about.languages?.findIndex(([language]) => language === document.documentElement.lang) ?? -1;
  const loaded = new Map();

  function file(name, hash, read) {
    if (!loaded.has(name)) {
      const loading = download(new URL(`search/${name}.${hash}.json`, home)).then(read);
      loading.catch(() => loaded.delete(name));
      loaded.set(name, loading);
    }
    return loaded.get(name);
  }

  const shardOf = (term) => starts.findLastIndex((start) => start <= term) + 1;
  const shard = (number) =>
    file(`terms/${number}`, hashes.terms[number], ([terms, postings]) => new Map(terms.map((term, at) => [term, postings[at]])));
  const words = (pair) => {
    const number = (pair.charCodeAt(0) * 1009 + pair.charCodeAt(1)) % hashes.words.length;
    return file(`words/${number}`, hashes.words[number], (text) => new Set(text.split(" ")));
  };

  const index = {
    build,
    strings: about.languages?.[own]?.[1] ?? about.strings,
    isForeign: (page) => own >= 0 && about.page_languages[page] !== own,
    roots: [...new Set(about.labels.flat())],
    pageCount: about.page_labels.length,
    rootsOf: (page) => about.labels[about.page_labels[page]],

    // For each page with the term: its weight, and a bit for each part of the text that has it.
    async postings(term) {
      const digits = [...((await shard(shardOf(term))).get(term) ?? "")].map((digit) => DIGITS.indexOf(digit));
      const found = new Map();
      for (let at = 0; at < digits.length; at += width + 2) {
        const page = digits.slice(at, at + width).reduce((number, digit) => number * 64 + digit);
        found.set(page, { weight: digits[at + width], parts: digits[at + width + 1] });
      }
      return found;
    },

    // For each page with the term: where it stands.
    async positions(term) {
      const number = shardOf(term);
      const pages = [...(await index.postings(term)).keys()];
      if (!pages.length) return new Map();
      const all = await file(`positions/${number}`, hashes.terms[number], (rows) => rows);
      const rows = all[[...(await shard(number)).keys()].indexOf(term)].split(",");
      const summed = (row, at = 0) => (row ? row.split(" ").map((step) => (at += Number(step))) : []);
      return new Map(pages.map((page, at) => [page, summed(rows[at])]));
    },

    async completions(prefix) {
      const found = [];
      let number = shardOf(prefix);
      do {
        for (const [term, postings] of await shard(number)) {
          if (term.startsWith(prefix)) found.push([term, postings.length / (width + 2)]);
        }
      } while (found.length < COMPLETIONS_SEEN && starts[number++]?.startsWith(prefix));
      return found.slice(0, COMPLETIONS_SEEN);
    },

    // Which of the terms near `term` the site has.
    async known(term, candidates) {
      if (!candidates.length) return [];
      const lists = await Promise.all([words(term.slice(0, 2)), words(term.slice(-2))]);
      return candidates.filter((candidate) => lists.some((list) => list.has(candidate)));
    },

    text: (page, part) =>
      file(`text/${page}-${part}`, hashes.text[Math.floor(page / PAGES_PER_HASH)], ([[url, title, status], sections]) => ({
        url: new URL(`./${url}`, home).href,
        title,
        status,
        sections: sections.map(([heading, anchor, text]) => ({ heading, anchor, text })),
      })),
  };
  return index;
}
