/**
 * An estimate of a text's tokens that errs high, since no tokenizer ships. It follows how byte-pair tokenizers cut
 * text: a word costs one token, and more for each pair of letters that words seldom hold.
 */

/** For each letter, the letters that often follow it in English and in code. */
const COMMON_AFTER: Record<string, string> = {
  a: 'bcdgiklmnprstuvy',
  b: 'aeiloruy',
  c: 'acehikloprtu',
  d: 'adeiosu',
  e: 'acdefglmnpqrstvwxy',
  f: 'aefiloru',
  g: 'aehinoru',
  h: 'aeiot',
  i: 'abcdefglmnoprstvxz',
  j: 'esu',
  k: 'eis',
  l: 'adeilostuy',
  m: 'abeimopu',
  n: 'acdegiostuv',
  o: 'acdfgiklmnoprstuvw',
  p: 'aehiloprtuy',
  q: 'u',
  r: 'acdeimnorstuvy',
  s: 'acehikopstuy',
  t: 'acehiorstuy',
  u: 'abcdeilmnprst',
  v: 'aei',
  w: 'aehio',
  x: 'pt',
  y: 'ps',
  z: 'e',
};

const COST = {
  uncommonPair: 0.9,
  /** For each letter past the length that most one-token words have. */
  longWordLetter: 0.22,
  shortWord: 4,
  capital: 0.7,
  /** Letters of the alphabets that tokenizers know well: Latin with accents, Greek, Cyrillic, Hebrew, Arabic. */
  alphabetic: 1.3,
  kana: 1.5,
  hanOrHangul: 2.5,
};

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])| ?\d{1,3}| (?=[!-~])|[^]/gu;

export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const piece of text.match(PIECES) ?? []) tokens += costOf(piece);
  // A space joins the word after it, but stands alone before anything else that the pieces above did not count.
  tokens += text.match(/ (?![!-~])/g)?.length ?? 0;
  return Math.ceil(tokens);
}

function costOf(piece: string): number {
  if (piece === ' ') return 0;
  if (piece[0] === ' ') return 2;
  if (/^[A-Z]+$/.test(piece)) return Math.max(1, piece.length * COST.capital);
  if (/^[A-Za-z]/.test(piece)) return costOfWord(piece.toLowerCase());
  if (piece.charCodeAt(0) < 0x80) return 1;
  if (/[\u00c0-\u00ff\u03ac-\u03ce\u0410-\u044f\u05d0-\u05ea\u0621-\u064a…]/.test(piece)) return COST.alphabetic;
  if (/[\u3001\u3002\u3041-\u30fc\uff0c]/.test(piece)) return COST.kana;
  if (/[\u4e00-\u9fff\uac00-\ud7a3]/.test(piece)) return COST.hanOrHangul;
  return Buffer.byteLength(piece);
}

function costOfWord(word: string): number {
  let cost = 1 + Math.max(0, word.length - COST.shortWord) * COST.longWordLetter;
  for (let at = 1; at < word.length; at++) {
    if (!COMMON_AFTER[word[at - 1]!]?.includes(word[at]!)) cost += COST.uncommonPair;
  }
  return cost;
}
