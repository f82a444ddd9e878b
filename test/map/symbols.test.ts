import assert from 'node:assert/strict';
import { isParsed, outlineOf, parse } from '../../src/map/symbols';

/** For each file: its text, its imports, and its definitions as `kind container.name lines: signature`. */
const CASES = {
  'a.ts': [
    "import { b } from './b';\nexport interface Item { price: number }\nexport class Cart {\n  total(\n    tax: number,\n  ): number {\n    return 1;\n  }\n}\nexport const KEY = 'value';\n",
    ['./b'],
    [
      'interface Item 2-2: interface Item',
      'class Cart 3-9: class Cart',
      'method Cart.total 4-8: total( tax: number, ): number',
      'variable KEY 10-10: KEY',
    ],
  ],
  'a.tsx': ['const Row = ({ id }: Props) => <li>{id}</li>;\n', [], ['function Row 1-1: Row = ({ id }: Props)']],
  'a.js': [
    "const { b } = require('./b');\nexports.total = (items) => 0;\n",
    ['./b'],
    ['function total 2-2: exports.total = (items)'],
  ],
  'a.py': [
    'from .b import c\nimport os.path\nclass Cart:\n    def total(self):\n        return 1\n',
    ['.b', 'os.path'],
    ['class Cart 3-5: class Cart', 'method Cart.total 4-5: def total(self)'],
  ],
  'a.go': [
    'package a\nimport "shop/b"\ntype Cart struct{}\nfunc (c *Cart) Total() int {\n\treturn 1\n}\n',
    ['shop/b'],
    ['type Cart 3-3: Cart struct', 'method Cart.Total 4-6: func (c *Cart) Total() int'],
  ],
  'a.rs': [
    'use crate::b::C;\nstruct Cart<T>(T);\nimpl<T> Cart<T> {\n    fn total(&self) -> u8 { 1 }\n}\n',
    ['crate::b::C'],
    ['struct Cart 2-2: struct Cart<T>(T)', 'function Cart.total 4-4: fn total(&self) -> u8'],
  ],
  'A.java': [
    'import shop.B;\nclass Cart {\n  int total() { return 1; }\n}\n',
    ['shop.B'],
    ['class Cart 2-4: class Cart', 'method Cart.total 3-3: int total()'],
  ],
  'a.c': [
    '#include "b.h"\nchar *name(int id)\n{\n  return 0;\n}\n',
    ['b.h'],
    ['function name 2-5: char *name(int id)'],
  ],
  'a.cpp': ['int Cart::total() const { return 1; }\n', [], ['function Cart.total 1-1: int Cart::total() const']],
  'A.cs': [
    'using Shop.B;\nclass Cart {\n  int Total() => 1;\n}\n',
    ['Shop.B'],
    ['class Cart 2-4: class Cart', 'method Cart.Total 3-3: int Total()'],
  ],
  'a.rb': [
    "require_relative 'b'\nclass Cart\n  def total(tax)\n    1\n  end\nend\n",
    ['b'],
    ['class Cart 2-6: class Cart', 'method Cart.total 3-5: def total(tax)'],
  ],
  'a.php': [
    '<?php\nuse Shop\\B;\nclass Cart {\n  function total() { return 1; }\n}\n',
    ['Shop\\B'],
    ['class Cart 3-5: class Cart', 'method Cart.total 4-4: function total()'],
  ],
  'a.sh': ['. ./b.sh\ntotal() {\n  echo 1\n}\n', ['./b.sh'], ['function total 2-4: total()']],
};

describe('the outline of a file', () => {
  for (const [path, [text, imports, symbols]] of Object.entries(CASES)) {
    it(`has the definitions and imports of ${path}`, async () => {
      const outline = await outlineOf(path, text);
      const shown = outline.symbols.map(
        ({ kind, container, name, startLine, endLine, signature }) =>
          `${kind} ${container ? `${container}.` : ''}${name} ${startLine}-${endLine}: ${signature}`,
      );
      assert.deepEqual([shown, outline.imports, outline.hasErrors], [symbols, imports, false]);
    });
  }

  it('keeps what it can of a file with a syntax error', async () => {
    const { symbols, hasErrors } = await outlineOf('a.py', 'def total():\n    return 1\n\nx = = (\n');
    assert.deepEqual([symbols[0].name, hasErrors], ['total', true]);
  });

  it('is missing for other languages and for files that are skipped', async () => {
    assert.equal(isParsed('notes.md'), false);
    assert.equal(await outlineOf('notes.md', '# Notes'), undefined);
    assert.equal(await outlineOf('a.js', 'a\0b'), undefined);
    assert.equal(await outlineOf('a.js', 'var a=1;'.repeat(2000)), undefined);
  });

  it('does not grow in memory over 5,000 files parsed twice', async () => {
    const text = 'export function total(items) {\n  return items.length;\n}\n'.repeat(10);
    const sizes = [];
    for (let round = 0; round < 2; round++) {
      for (let n = 0; n < 5000; n++) await outlineOf(`m${n}.js`, text);
      const { rss, heapTotal } = process.memoryUsage();
      sizes.push(rss - heapTotal);
    }
    assert.ok(sizes[1] - sizes[0] < 30e6, `${sizes}`);
  });

  it('gives up at the time limit, and starts the next file afresh', async () => {
    assert.equal(await parse('a.js', 'function a() {}\n'.repeat(5000), 0), 'too slow to parse');
    assert.equal((await outlineOf('b.js', 'function b() {}\n')).symbols[0].name, 'b');
  });
});
