// Why a page was found: its best section, and a stretch of text with the words marked.
import { WORD, phraseStarts, wordTerms } from "./terms.js";

const LENGTH = 190;
const MOST_PARTS = 6;
const HEADING_WORTH = 0.5;

const worthOf = (meanings) => [...new Set(meanings)].reduce((sum, meaning) => sum + meaning.rarity, 0);

export function bestPart(page, meanings) {
  const worths = Array.from({ length: MOST_PARTS }, (_, part) =>
    worthOf(meanings.filter((meaning) => meaning.pages.get(page)?.parts & (1 << part))),
  );
  return worths.indexOf(Math.max(...worths));
}

export function quoter(meanings) {
  const byTerm = new Map(meanings.flatMap((meaning) => meaning.terms.map((term) => [term, meaning])));

  function matches(text) {
    const phrases = meanings.filter(({ phrase }) => phrase).map((one) => [one, phraseStarts(text, one.phrase)]);
    return [...text.matchAll(WORD)]
      .map((word) => ({
        start: word.index,
        end: word.index + word[0].length,
        meanings: [
          ...wordTerms(word[0]).flatMap((term) => byTerm.get(term) ?? []),
          ...phrases.flatMap(([one, starts]) => (starts.includes(word.index) ? one : [])),
        ],
      }))
      .filter((word) => word.meanings.length);
  }

  // Text nodes and `mark`s, so that no text is ever read as HTML.
  function marked(text) {
    const nodes = [];
    let done = 0;
    for (const { start, end } of matches(text)) {
      const mark = document.createElement("mark");
      mark.textContent = text.slice(start, end);
      nodes.push(text.slice(done, start), mark);
      done = end;
    }
    return [...nodes, text.slice(done)];
  }

  function passage(sections) {
    let best = { worth: -1, number: 0, start: 0 };
    sections.forEach(({ heading, text }, number) => {
      const given = matches(heading).flatMap((word) => word.meanings);
      const found = matches(text);
      let first = 0;
      for (let last = found.length ? 0 : -1; last < found.length; last++) {
        while (last >= 0 && found[last].start - found[first].start > (LENGTH * 2) / 3) first++;
        const inside = found.slice(first, last + 1).flatMap((word) => word.meanings);
        const worth = worthOf([...given, ...inside]) + HEADING_WORTH * worthOf(given);
        if (worth > best.worth + 1e-9) best = { worth, number, start: found[first]?.start ?? 0 };
      }
    });
    const text = sections.slice(best.number).find((section) => section.text)?.text ?? "";
    const lead = text.slice(best.start, best.start + LENGTH);
    return { section: sections[best.number], snippet: excerpt(text, best.start), lead };
  }

  return { marked, passage };
}

function excerpt(text, match) {
  let start = Math.max(0, Math.min(match - (LENGTH >> 3), text.length - LENGTH));
  if (start) start = Math.min(text.indexOf(" ", start) + 1 || match, match);
  const rest = (start ? "…" : "") + text.slice(start, start + LENGTH + 1);
  if (rest.length <= LENGTH + 1 && start + LENGTH >= text.length) return rest;
  const end = rest.lastIndexOf(" ");
  return `${rest.slice(0, end > LENGTH / 2 ? end : LENGTH)}…`;
}
