// What a term is: the twin of kbpublic/search/terms.py and forms.py, which give the reasons.
import { english, russian } from "./stem.js";

const LONGEST_TERM = 64;
const SHORTEST_MEANT = 4;
const SHORTEST_BEGUN = 3;
const MARKS =
  "\\u0300-\\u036f\\u0591-\\u05bd\\u05bf\\u05c1\\u05c2\\u05c4\\u05c5\\u05c7\\u0640\\u064b-\\u065f\\u0670" +
  "\\u00ad\\u200b-\\u200d\\u2060\\ufeff";
const IDEOGRAPHS = "\\u3040-\\u30ff\\u3400-\\u9fff";
const RUN = `[\\p{L}\\p{N}_${MARKS}]+`;
export const WORD = new RegExp(`[CcFf](?:\\+\\+|#)|${RUN}(?:[-.]${RUN})*`, "gu");
const PART = new RegExp(`[cf](?:\\+\\+|#)|[${IDEOGRAPHS}]|(?:(?![${IDEOGRAPHS}])[\\p{L}\\p{N}])+`, "gu");
const MARK = new RegExp(`[${MARKS}]`, "g");
const HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
const PLAIN = { đ: "d", ð: "d", ł: "l", ø: "o", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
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
  return plain.replace(/[đðłøħıßæœ]/g, (letter) => PLAIN[letter]).replace(/\.md$/, "").match(PART) ?? [];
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

export const stems = (text) => (text.match(WORD) ?? []).flatMap(plainParts).map(stem);

export function phraseStarts(text, phrase) {
  const placed = [...text.matchAll(WORD)].flatMap((word) => stems(word[0]).map((one) => [word.index, one]));
  return placed.filter((_, at) => phrase.every((one, step) => placed[at + step]?.[1] === one)).map(([start]) => start);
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

const SHORT_NOUNS = `день:дн сон:сн лед:льд лев:льв лоб:лб рот:рт пес:пс шов:шв пень:пн ров:рв мох:мх
  угол:угл узел:узл отец:отц окон:окн огонь:огн орел:орл`.split(/\s+/);
const CASES = "а я у ю е о ом ем ы и ов ей ам ям ами ями ах ях".split(" ");

export function nounTerms(typed) {
  for (const [full, short] of SHORT_NOUNS.map((noun) => noun.split(":"))) {
    const forms = [full, ...CASES.map((ending) => short + ending)];
    if (forms.includes(typed)) return unique(forms.map(stem)).sort();
  }
  const base = typed.replace(ENDING, "");
  if (!RUSSIAN.test(typed) || base.length < SHORTEST_BASE) return [];
  const bases = typed.endsWith("ем") ? [base, typed] : [base];
  bases.push(...FLEETING.flatMap(([rule, forms]) => forms.map((form) => base.replace(rule, form))));
  return unique(bases.flatMap((start) => ENDINGS_TRIED.map((ending) => stem(start + ending)))).sort();
}

const SUFFIXES = `ationally ations ating ated ators atively izations izing ized izers abilities ability ably
  ables ibility ibly ibles alities ality alism alization alized ally ances ancy ences ency ently
  ements ments ants ents iveness ivities ivity ively ives fulness fully ously ousness nesses
  ically ications icated icity ities ity isms ings ionally ions ers ering ered ies ied ed
  ого его ому ему ыми ими ами ями иями ах ях иях ией остью остями остей ться ется ются ится ятся
  ился илась ались вшись вшего ющего ующего нного енного ейшего ет ют ует уют ть ить ешь ишь ла
  al ely ая ую ие ые ем те щий izational`.split(/\s+/);

export function finishedTerms(typed) {
  if (typed.length < SHORTEST_BEGUN || !(RUSSIAN.test(typed) || ENGLISH.test(typed))) return [];
  const rests = ENGLISH.test(typed) ? ["ing"] : [];
  for (const suffix of SUFFIXES) {
    for (let cut = 1; cut < suffix.length; cut++) if (typed.endsWith(suffix.slice(0, cut))) rests.push(suffix.slice(cut));
  }
  return unique(rests.map((rest) => stem(typed + rest))).sort();
}

const CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя";
const LATIN_KEYS = "`qwertyuiop[]asdfghjkl;'zxcvbnm,.~{}:\"<>";
const RUSSIAN_KEYS = "ёйцукенгшщзхъфывапролджэячсмитьбюёхъжэбю";
const SOUNDS = "a b v g d e zh z i y k l m n o p r s t u f h c ch sh sch - y - e yu ya".split(" ").map((sound) => sound.replace("-", ""));

export function respellings(text) {
  const typed = text.toLowerCase();
  const mapped = (from, to) => [...typed].map((letter) => to[from.indexOf(letter)] ?? letter).join("");
  const swapped = /^[\0-~]*$/.test(typed) ? mapped(LATIN_KEYS, RUSSIAN_KEYS) : mapped(RUSSIAN_KEYS, LATIN_KEYS);
  const found = [swapped, mapped(CYRILLIC, SOUNDS)].filter((other) => other !== typed && other.match(WORD)?.[0] === other);
  const spaced = [typed, ...found].map((one) => one.match(/^([a-zа-я]+)([0-9]+)$/)?.slice(1).join(" "));
  return [...found, ...spaced.filter(Boolean)];
}

export function nearTerms(typed) {
  if (typed.length < 5 || typed.length > 30 || !(RUSSIAN.test(typed) || ENGLISH.test(typed))) return [];
  const letters = [...(ENGLISH.test(typed) ? "abcdefghijklmnopqrstuvwxyz" : CYRILLIC)];
  const edited = [];
  for (let place = 0; place <= typed.length; place++) {
    const [head, tail] = [typed.slice(0, place), typed.slice(place)];
    edited.push(head + tail.slice(1), head + tail.slice(1, 2) + tail.slice(0, 1) + tail.slice(2));
    for (const letter of letters) edited.push(head + letter + tail, head + letter + tail.slice(1));
  }
  const near = unique(edited.map(stem));
  return near.filter((term) => term.length >= SHORTEST_MEANT).sort();
}
