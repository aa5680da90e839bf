// Snowball's Russian stemmer and Porter's English one, as their descriptions give them.
// The index is stemmed by PyStemmer; a test compares the two on every word of a corpus.

// Where the region after the first vowel and consonant at or past `from` starts.
function region(word, from, vowelThenOther) {
  const found = word.slice(from).search(vowelThenOther);
  return found < 0 ? word.length : from + found + 2;
}

const RU_STEP = /[аеиоуыэюя][^аеиоуыэюя]/;
const GERUND = /(?:[иы]|(?<=[ая]))в(?:ши|шись)?$/;
const ADJECTIVE = /(?:[еиыо][ейм]|[иы]ми|[ео]го|[ео]му|[иы]х|[уюое]ю|[ая]я)$/;
const PARTICIPLE = /(?:[иы]вш|ующ|(?<=[ая])(?:ем|нн|вш|ющ|щ))$/;
const VERB = new RegExp(
  "(?:[иы]л[аио]?|ен[аоы]?|[еу]й(?:те)?|ите|[иы]м|ят|ует|уют|[иы]ть?|ишь|у?ю" +
    "|(?<=[ая])(?:л[аио]?|н[аоы]?|нно|ете?|й(?:те)?|ем|ют|ть|ешь))$",
);
const NOUN = /(?:[ео]в|[иь]?[еюя]|(?:и?я|а)(?:ми?|х)|[еи]?и|(?:и?е|[ои])?й|(?:и?е|о)м|[аоуыь])$/;

export function russian(word) {
  const start = word.search(/[аеиоуыэюя]/) + 1;
  if (!start) return word;
  const second = region(word, region(word, 0, RU_STEP), RU_STEP) - start;
  let rest = word.slice(start);
  const drop = (ending, from = 0) => {
    const found = rest.search(ending);
    if (found >= 0 && found >= from) rest = rest.slice(0, found);
    return found >= 0;
  };
  if (!drop(GERUND)) {
    drop(/с[яь]$/);
    if (drop(ADJECTIVE)) drop(PARTICIPLE);
    else if (!drop(VERB)) drop(NOUN);
  }
  drop(/и$/);
  drop(/ость?$/, second);
  if (drop(/ейше?$/)) drop(/(?<=н)н$/);
  else drop(/(?<=н)н$|ь$/);
  return word.slice(0, start) + rest;
}

const EN_STEP = /[aeiouy][^aeiouy]/;
const SHORT = /[^aeiouy][aeiouy][^aeiouywxY]$/;
const LONG_ENDINGS = {
  tional: "tion", enci: "ence", anci: "ance", abli: "able", entli: "ent", eli: "e", izer: "ize",
  ization: "ize", ational: "ate", ation: "ate", ator: "ate", alli: "al", alism: "al", aliti: "al",
  fulness: "ful", ousli: "ous", ousness: "ous", iveness: "ive", iviti: "ive", biliti: "ble",
};
const SHORT_ENDINGS = { alize: "al", icate: "ic", iciti: "ic", ical: "ic", ative: "", ful: "", ness: "" };
const TABLES = [LONG_ENDINGS, SHORT_ENDINGS].map((to) => [new RegExp(`(?:${Object.keys(to).join("|")})$`), to]);
const LAST_ENDING = /(?:al|[ae]nce|er|ic|[ai]ble|ant|(?:e?m)?ent|ous?|ism|ate|iti|i[vz]e|(?<=[st])ion)$/;

export function english(typed) {
  let word = typed.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const first = region(word, 0, EN_STEP);
  const second = region(word, first, EN_STEP);
  const swap = (ending, from, to) => {
    word = word.replace(ending, (found, at) => (at >= from ? to(found) : found));
  };
  word = word.replace(/(?<=ss|i)es$|(?<!s)s$/, "");
  if (word.endsWith("eed")) swap(/eed$/, first, () => "ee");
  else if (/[aeiouy].*(?:ed|ing)$/.test(word)) {
    word = word.replace(/(?:ed|ing)$/, "");
    if (/([bdfgmnprt])\1$/.test(word)) word = word.slice(0, -1);
    else if (/(?:at|bl|iz)$/.test(word) || (word.length === first && SHORT.test(word))) word += "e";
  }
  word = word.replace(/([aeiouy].*)[yY]$/, "$1i");
  for (const [ending, to] of TABLES) swap(ending, first, (found) => to[found]);
  swap(LAST_ENDING, second, () => "");
  swap(/e$/, SHORT.test(word.slice(0, -1)) ? second : first, () => "");
  swap(/(?<=l)l$/, second, () => "");
  return word.toLowerCase();
}
