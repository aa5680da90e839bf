// What a term is: the twin of kbpublic/search/terms.py, forms.py and typos.py, which give the reasons.
import { english, russian } from "./stem.js";

const LONGEST_TERM = 64;
const SHORTEST_MEANT = 4;
const MARKS = "\\u0300-\\u036f\\u00ad\\u200b-\\u200d\\u2060\\ufeff";
const IDEOGRAPHS = "\\u3040-\\u30ff\\u3400-\\u9fff";
const RUN = `[\\p{L}\\p{N}_${MARKS}]+`;
export const WORD = new RegExp(`[CcFf](?:\\+\\+|#)|${RUN}(?:[-.]${RUN})*`, "gu");
const PART = new RegExp(`[cf](?:\\+\\+|#)|[${IDEOGRAPHS}]|(?:(?![${IDEOGRAPHS}])[\\p{L}\\p{N}])+`, "gu");
const MARK = new RegExp(`[${MARKS}]`, "g");
const HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
const RUSSIAN = /^[а-я]+$/;
const ENGLISH = /^[a-z]+$/;

const unique = (items) => [...new Set(items)];
export const size = (text) => [...text].length;
const shortened = (text) => (text.length > LONGEST_TERM ? [...text].slice(0, LONGEST_TERM).join("") : text);
const whole = (stems) => shortened(stems.join("-"));

function stem(part) {
  if (shortened(part) !== part) return shortened(part);
  if (RUSSIAN.test(part)) return russian(part);
  if (ENGLISH.test(part)) return part.length > 2 ? english(part) : part;
  if (!/[0-9]/.test(part)) return part;
  return part.replace(/[асеорх]/g, (letter) => "aceopx"["асеорх".indexOf(letter)]).replace(/^0+/, "") || "0";
}

function plainParts(word) {
  const plain = word.normalize("NFKD").toLowerCase().replaceAll("и\u0306", "й").replace(MARK, "");
  return plain.replace(/\.md$/, "").match(PART) ?? [];
}

const seen = new Map();

export function wordTerms(word) {
  if (!seen.has(word)) {
    const stems = plainParts(word).map(stem);
    const spaced = word.replace(HUMP, " ");
    const humps = spaced === word ? [] : plainParts(spaced).map(stem);
    seen.set(word, unique([...(stems.length > 1 ? [whole(stems)] : []), ...stems, ...humps]));
  }
  return seen.get(word);
}

export function queryWords(query) {
  const words = new Map();
  for (const parts of (query.match(WORD) ?? []).map(plainParts)) {
    const stems = parts.map(stem);
    const term = whole(stems);
    if (term && !words.has(term)) {
      words.set(term, { typed: parts.at(-1), term, parts: stems.length > 1 ? unique(stems) : [] });
    }
  }
  return [...words.values()];
}

const SHORTEST_BASE = 4;
const ENDING = /(?:[ая](?:ми|м|х)|[ое][вмй]|ью|[аеиоуыьюя])$/;
const CONSONANT = "[бвгджзклмнпрстфхцчшщ]";
const FLEETING = [
  [new RegExp(`(${CONSONANT})[ое]([кцнл])$`), ["$1$2", "$1ь$2"]],
  [new RegExp(`(${CONSONANT})ь?([кцнл])$`), ["$1о$2", "$1е$2"]],
  [/([аеоу])е([кц])$/, ["$1й$2"]],
  [/й([кц])$/, ["е$1"]],
];
const ENDINGS_TRIED = ["", "а", "у", "ь", "ами"];

export function nounTerms(typed) {
  const base = typed.replace(ENDING, "");
  if (!RUSSIAN.test(typed) || base.length < SHORTEST_BASE) return [];
  const bases = typed.endsWith("ем") ? [base, typed] : [base];
  bases.push(...FLEETING.flatMap(([rule, forms]) => forms.map((form) => base.replace(rule, form))));
  return unique(bases.flatMap((start) => ENDINGS_TRIED.map((ending) => stem(start + ending)))).sort();
}

export function nearTerms(typed) {
  if (typed.length < 5 || typed.length > 30 || !(RUSSIAN.test(typed) || ENGLISH.test(typed))) return [];
  const letters = [...(ENGLISH.test(typed) ? "abcdefghijklmnopqrstuvwxyz" : "абвгдежзийклмнопрстуфхцчшщъыьэюя")];
  const edited = [];
  for (let place = 0; place <= typed.length; place++) {
    const [head, tail] = [typed.slice(0, place), typed.slice(place)];
    edited.push(head + tail.slice(1), head + tail.slice(1, 2) + tail.slice(0, 1) + tail.slice(2));
    for (const letter of letters) edited.push(head + letter + tail, head + letter + tail.slice(1));
  }
  const finished = letters.flatMap((first) => letters.map((second) => stem(typed + first + second)));
  const near = unique([...edited.map(stem), ...finished.filter((term) => typed.startsWith(term))]);
  return near.filter((term) => term.length >= SHORTEST_MEANT).sort();
}
