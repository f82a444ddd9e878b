import type { Parser } from '../finding';
import { ava } from './ava';
import { biome } from './biome';
import { cargoTest } from './cargo-test';
import { git } from './git';
import { goTest } from './go-test';
import { jest } from './jest';
import { maven } from './maven';
import { prettier } from './prettier';
import { pytest } from './pytest';
import { rustfmt } from './rustfmt';
import { testMore } from './test-more';
import { vitest } from './vitest';

/** Tried in order, before the general reader. Each knows its tool by the output, so wrappers do not matter. */
export const PARSERS: Parser[] = [
  jest,
  vitest,
  pytest,
  cargoTest,
  goTest,
  ava,
  testMore,
  maven,
  biome,
  prettier,
  rustfmt,
  git,
];
