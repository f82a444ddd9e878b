const PIECES = [
  ...'"\'`\\/{}[]()<>:;,.|&*#@$%=-+_ \t\r\n\0'.split(''),
  '\x1b[',
  '\x1b]',
  '\ud83d',
  '\ufeff',
  '---\n',
  '[[',
  '__proto__',
  'error',
  '9'.repeat(30),
  '&a [*a]',
  '!!binary ',
];
const VALUES = [
  null,
  true,
  -1,
  1e308,
  '',
  'x',
  '__proto__',
  '../..',
  [],
  [null],
  [[]],
  [{}],
  {},
  { toString: 1 },
  { length: 1e9 },
];

const pickFrom = (list, random) => list[Math.floor(random() * list.length)];

/** A few random changes. Half the time, JSON keeps its syntax and has values swapped for ones of another type. */
export function mutate(seed, random) {
  const swapped = random() < 0.5 && withOddValues(seed, random);
  if (swapped) return swapped;
  let text = seed;
  for (let changes = 1 + Math.floor(random() * 4); changes > 0; changes--) {
    const at = Math.floor(random() * text.length);
    const end = at + Math.floor(random() ** 3 * 60);
    text =
      text.slice(0, at) +
      pickFrom(['', pickFrom(PIECES, random), text.slice(at, end).repeat(3)], random) +
      text.slice(end);
  }
  return text;
}

/** A function from a size to the seed with one short stretch repeated that long, which is what makes a pattern slow. */
export function pump(seed, random) {
  const at = Math.floor(random() * seed.length);
  const stretch =
    (random() < 0.5 && seed.slice(at, at + 1 + Math.floor(random() ** 2 * 12))) ||
    pickFrom(PIECES, random) + pickFrom(['', 'a', ' '], random);
  const rest = random() < 0.5 ? seed.slice(at) : '';
  return Object.assign((size) => seed.slice(0, at) + stretch.repeat(size / stretch.length) + rest, {
    shape: [seed.slice(Math.max(0, at - 40), at), stretch],
  });
}

function withOddValues(seed, random) {
  try {
    return JSON.stringify(JSON.parse(seed), (key, value) =>
      key && !VALUES.includes(value) && random() < 0.08 ? pickFrom(VALUES, random) : value,
    );
  } catch {
    return undefined;
  }
}
