// On the page that a result opened: marks the words, and brings the quoted passage into view.
import { quoter } from "./snippets.js";

const NOT_PROSE = "script, style, svg, math, button, textarea, .mermaid, .kb-diagram";
const squeezed = (text) => text.replace(/\s/g, "");

// `lead` is the snippet from its match on.
export function showPassage({ terms, lead }) {
  const article = document.querySelector("article");
  const { marked } = quoter([{ terms }]);
  const walker = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);

  let text = "";
  const marks = [];
  for (const node of nodes.filter((one) => !one.parentElement.closest(NOT_PROSE))) {
    const pieces = marked(node.data);
    for (const piece of pieces) {
      if (piece instanceof Element) marks.push({ mark: piece, at: text.length });
      text += squeezed(piece.textContent ?? piece);
    }
    if (pieces.length > 1) node.replaceWith(...pieces);
  }

  const section = document.querySelector(":target") ?? article;
  const below = marks.filter(({ mark }) => section.compareDocumentPosition(mark) & Node.DOCUMENT_POSITION_FOLLOWING);
  const wanted = squeezed(lead);
  const agreement = ({ at }) => [...wanted, null].findIndex((letter, step) => letter !== text[at + step]);
  const best = below.reduce((one, other) => (agreement(other) > agreement(one) ? other : one), below[0]);
  if (!best) return;
  for (let around = best.mark; around; around = around.parentElement) {
    if (around.matches("details")) around.open = true;
    if (around.matches(".kb-tab")) around.previousElementSibling.control.checked = true;
  }
  best.mark.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}
