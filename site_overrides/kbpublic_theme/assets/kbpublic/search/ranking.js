// From a query to pages in order: the twin of kbpublic/search/ranking.py, which gives the reasons.
import { finishedTerms, nearTerms, nounTerms, size } from "./terms.js";

const COMPLETIONS_USED = 12;
const VARIANT_WORTH = 0.4;
const GUESSED_FORM_WORTH = 0.8;
const SHORTEST_STEM_TO_COMPLETE = 5;
const SHORTEST_LAST_WORD = 2;
const MOST_TYPOS = 6;
const PARTS_WORTH = 0.6;
// The site alone has this: a page in another language than the one that the reader is on.
const FOREIGN_WORTH = 0.3;

async function held(index, terms) {
  const postings = await Promise.all(terms.map(index.postings));
  return terms.filter((_, at) => postings[at].size);
}

export async function isKnown(index, { term, typed, parts, isQuoted }, isLast) {
  const all = parts.length ? parts : [term];
  const exact = isQuoted ? all : all.slice(0, -1);
  if ((await held(index, exact)).length < exact.length) return false;
  return isQuoted || isSpelled(index, all.at(-1), typed, isLast);
}

async function isSpelled(index, term, typed, isLast) {
  const found = await Promise.all([held(index, [term, ...nounTerms(typed)]), longer(index, term, typed, isLast)]);
  return found.flat().length > 0;
}

async function longer(index, term, typed, isLast) {
  const prefixes = size(term) >= SHORTEST_STEM_TO_COMPLETE ? [term] : [];
  if (isLast && size(typed) >= SHORTEST_LAST_WORD && !typed.startsWith(prefixes[0] ?? " ")) prefixes.push(typed);
  const [finished, ...seen] = await Promise.all([
    held(index, isLast ? finishedTerms(typed) : []),
    ...prefixes.filter((prefix) => /\p{L}$/u.test(prefix)).map(index.completions),
  ]);
  const commonest = seen.flat().sort((a, b) => b[1] - a[1]).slice(0, COMPLETIONS_USED);
  return [...commonest.map(([found]) => found), ...finished];
}

export async function rank(index, words) {
  const rarityOf = (count) => Math.log(1 + (index.pageCount - count + 0.5) / (count + 0.5));
  let typosLeft = MOST_TYPOS;

  async function variants(term, typed, isLast) {
    if ((await isSpelled(index, term, typed, isLast)) || typosLeft-- <= 0) return longer(index, term, typed, isLast);
    return index.known(term, nearTerms(typed));
  }

  // `pages`: the score of each, the share of the word that it matched, and the parts that hold it.
  async function anyOf(term, forms, others) {
    const own = [...new Set([term, ...forms])];
    const terms = [...new Set([...own, ...(await others)])];
    const rest = await Promise.all(terms.map(index.postings));
    const [exact, ...guessed] = rest.splice(0, own.length);
    for (const [page, { weight, parts }] of guessed.flatMap((postings) => [...postings])) {
      const less = GUESSED_FORM_WORTH * weight;
      if (less > (exact.get(page)?.weight ?? 0)) exact.set(page, { weight: less, parts });
    }
    const holders = new Set([exact, ...rest].flatMap((postings) => [...postings.keys()]));
    const pages = new Map();
    if (!holders.size) return { pages, rarity: 0, meanings: [] };
    const rarity = rarityOf(holders.size);
    for (const postings of [exact, ...rest]) {
      const worth = postings === exact ? rarityOf(exact.size) : rarity * (exact.size ? VARIANT_WORTH : 1);
      for (const [page, { weight, parts }] of postings) {
        const known = pages.get(page);
        const better = !known || worth * weight > known.score;
        if (better) pages.set(page, { score: worth * weight, share: 1, parts });
      }
    }
    return { pages, rarity, meanings: [{ terms, rarity, pages }] };
  }

  const asTyped = (term, typed, isLast) => anyOf(term, nounTerms(typed), variants(term, typed, isLast));

  async function match({ term, typed, parts, isQuoted }, isLast) {
    if (!parts.length) return isQuoted ? anyOf(term, [], []) : asTyped(term, typed, isLast);
    const all = await Promise.all([
      asTyped(term, "", isLast),
      ...parts.map((part) => (part === parts.at(-1) ? asTyped(part, typed, isLast) : anyOf(part, [], []))),
    ]);
    const [whole, ...split] = all;
    const pages = new Map();
    for (const [page, { score }] of split.flatMap((part) => [...part.pages])) {
      const known = pages.get(page) ?? { score: 0, share: 0 };
      pages.set(page, { score: known.score + PARTS_WORTH * score, share: known.share + 1 / parts.length });
    }
    for (const [page, { score }] of whole.pages) {
      pages.set(page, { score: (pages.get(page)?.score ?? 0) + (score * parts.length) / 2, share: 1 });
    }
    const rarity = Math.max(...all.map((found) => found.rarity));
    return { pages, rarity, meanings: all.flatMap((found) => found.meanings) };
  }

  const matches = await Promise.all(words.map((word) => match(word, word === words.at(-1))));
  const totals = new Map();
  for (const { pages, rarity } of matches) {
    for (const [page, { score, share }] of pages) {
      const [scores, rarities] = totals.get(page) ?? [0, 0];
      totals.set(page, [scores + score, rarities + share * rarity]);
    }
  }
  const hits = [...totals].map(([page, [score, rarity]]) => ({ page, relevance: score * rarity }));
  for (const hit of hits) if (index.isForeign?.(hit.page)) hit.relevance *= FOREIGN_WORTH;
  hits.sort((a, b) => b.relevance - a.relevance || a.page - b.page);
  return { pages: hits.map((hit) => hit.page), meanings: matches.flatMap((found) => found.meanings) };
}
