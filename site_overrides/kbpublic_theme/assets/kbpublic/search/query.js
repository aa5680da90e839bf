// Reads a query as it was meant: the twin of kbpublic/search/query.py, which gives the reasons.
import { isKnown, rank } from "./ranking.js";
import { WORD, queryWords, respellings, stems } from "./terms.js";

const QUOTED = /["«“„]([^"«»“”„]*)["»”“]/;
const RECORD = /^(?:adr|адр)?[-_ #№]*([0-9]+)$/i;
const MOST_RESPELLED = 12;
const PHRASE_WORTH = 100;
const PART_SPAN = 10_000_000;

export async function find(index, query) {
  const pieces = query.split(QUOTED);
  const phrases = pieces.filter((_, at) => at % 2);
  const quoted = new Set(queryWords(phrases.join(" ")).map((word) => word.term));
  const { text, notes } = await respelled(index, pieces.join(" ").trim().split(/\s+/), quoted);
  const words = queryWords(text).map((word) => ({ ...word, isQuoted: quoted.has(word.term) }));
  let { pages, meanings } = await rank(index, words);
  notes.push(...(await unknown(index, text, words, meanings)));
  for (const typed of phrases) {
    const phrase = stems(typed);
    const found = await holders(index, phrase);
    if (found.size) {
      pages = pages.filter((page) => found.has(page));
      meanings.push({ terms: [], rarity: PHRASE_WORTH, phrase, pages: found });
    } else if (phrase.length > 1) notes.push({ kind: "phrase", typed });
  }
  const number = text.match(RECORD)?.[1];
  if (number) {
    const numbered = await index.postings(`#${stems(number)}`);
    pages = [...new Set([...pages.filter((page) => numbered.has(page)), ...numbered.keys(), ...pages])];
  }
  return { pages, meanings, notes };
}

async function respelled(index, chunks, quoted) {
  async function isFound(text, isLast) {
    const words = queryWords(text);
    const known = words.map((word) => quoted.has(word.term) || isKnown(index, word, isLast && word === words.at(-1)));
    return (await Promise.all(known)).every(Boolean);
  }
  async function meant(typed, place) {
    const isLast = place === chunks.length - 1;
    if (place >= MOST_RESPELLED || (await isFound(typed, isLast))) return typed;
    for (const text of respellings(typed)) if (await isFound(text, isLast)) return text;
    return typed;
  }
  const all = await Promise.all(chunks.map(meant));
  const notes = all.map((used, at) => ({ kind: "respelled", typed: chunks[at], used }));
  return { text: all.join(" "), notes: notes.filter(({ typed, used }) => typed !== used) };
}

async function unknown(index, text, words, meanings) {
  const asTyped = new Map((text.match(WORD) ?? []).map((typed) => [queryWords(typed)[0]?.term, typed]));
  const matched = new Set(meanings.flatMap((meaning) => meaning.terms));
  const known = await Promise.all(words.map((word) => isKnown(index, word, word === words.at(-1))));
  return words
    .filter((_, at) => !known[at])
    .map(({ term, parts }) => ({
      kind: [term, ...parts].some((one) => matched.has(one)) ? "similar" : "missing",
      typed: asTyped.get(term),
    }));
}

// The pages with the phrase, each with a bit for a part of its text that has it.
async function holders(index, phrase) {
  if (phrase.length === 1) return index.postings(phrase[0]);
  const [first = [], ...rest] = await Promise.all(phrase.map(index.positions));
  const found = new Map();
  for (const [page, starts] of first) {
    const later = rest.map((positions) => new Set(positions.get(page)?.map((at) => at % PART_SPAN)));
    const start = starts.findLast((at) => later.every((held, step) => held.has((at % PART_SPAN) + step + 1)));
    if (start !== undefined) found.set(page, { parts: 1 << Math.floor(start / PART_SPAN) });
  }
  return found;
}
