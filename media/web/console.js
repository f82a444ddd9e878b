/* global document, location, addEventListener, EventSource */
// The console's page. Stored text only ever becomes a text node.
const token = new URLSearchParams(location.search).get('token');
const [main, links, search, live] = ['main', 'links', 'search', 'live'].map((id) => document.getElementById(id));
const TONES = {
  good: /^(verified|resolved|current|success, verified)$/,
  bad: /contradicted|failure|open|conflict|blocked/,
  warning: /edited|outdated|missing|obsolete|paused|not finalized/,
};
/** The library and other projects change with no event. */
const REDRAW_MS = 15_000;

function el(name, attributes, ...children) {
  const node = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const hashOf = (route) => `#${new URLSearchParams(route)}`;
const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const quiet = (...parts) => el('p', { class: 'quiet' }, parts.filter(Boolean).join(' · '));
const tag = (text) =>
  text && el('span', { class: `tag ${Object.keys(TONES).find((tone) => TONES[tone].test(text)) ?? ''}` }, text);
const section = (title, rows, whenEmpty) =>
  el('section', { 'aria-label': title }, el('h2', {}, title), rows.length > 0 ? rows : quiet(whenEmpty));
const row = (project, item, text, tags, ...rest) =>
  el(
    'article',
    {},
    el('a', { href: hashOf({ project, item }) }, text.length > 240 ? `${text.slice(0, 240)}…` : text),
    tags.map(tag),
    rest,
  );
const more = (shown, total) => (total > shown ? [quiet(`${total - shown} more. Search to find them.`)] : []);
const memoryRows = (project, { items, total }) => [
  ...items.map(({ id, text, kind, state, mark, updated }) =>
    row(project, id, text, [state !== 'active' && state, mark], quiet(kind, when(updated))),
  ),
  ...more(items.length, total),
];

function facts(pairs) {
  const said = pairs
    .map(([label, value]) => [label, [value].flat().filter(Boolean).join('\n')])
    .filter(([, text]) => text);
  return (
    said.length > 0 &&
    el(
      'dl',
      {},
      said.map(([label, text]) => [el('dt', {}, label), el('dd', {}, text)]),
    )
  );
}

async function get(path, query = {}) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  const body = await response.json();
  if (body.error) throw new Error(`${body.error.message} ${body.error.remedy}`);
  return body;
}

async function projectPage(id) {
  const [overview, memory, stats] = await Promise.all([
    get(`projects/${id}`),
    get(`projects/${id}/memory`, { limit: 15 }),
    get(`projects/${id}/stats`),
  ]);
  const tasks = overview.tasks.map((task) =>
    row(
      id,
      task.id,
      task.task,
      [task.status !== 'active' && task.status, task.origin && 'shared'],
      facts([
        ['Next', task.next],
        ['Hypothesis', task.hypothesis],
        ['Ruled out', task.discarded],
        ['Risks', task.risks],
        ['Gaps', task.gaps],
        ['Files', task.files.join(', ')],
      ]),
    ),
  );
  const elsewhere = overview.elsewhere.map((task) =>
    row(id, task.id, task.task, [`on ${task.branch ?? 'another checkout'}`]),
  );
  const handoffs = overview.handoffs.map((one) =>
    row(
      id,
      one.id,
      one.text,
      [one.isLive ? 'session in progress' : one.draft && 'draft', one.verification, one.mark],
      facts([['Next', one.next]]),
      quiet(one.agent, one.branch, when(one.updated)),
    ),
  );
  const failures = overview.failures.map((one) =>
    row(
      id,
      one.id,
      one.message,
      [one.state === 'active' ? 'open' : one.state, one.mark],
      facts([
        ['Tests', one.tests.slice(0, 5)],
        ['Place', one.file && `${one.file}${one.line ? `:${one.line}` : ''}`],
        ['Command', one.command],
        ['Fix', one.fix],
      ]),
      quiet(one.count > 1 && `${one.count} times`, when(one.lastSeen)),
    ),
  );
  const timeline = stats.timeline.map((one) =>
    row(id, one.id, one.title, [one.outcome], quiet(one.agent, when(one.at))),
  );
  return [
    el('h1', {}, overview.name, tag(overview.paused && 'paused')),
    quiet(overview.branch, overview.root),
    section('Work State', [...tasks, ...elsewhere], 'No task is open.'),
    section('Handoffs', handoffs, 'No handoff is pending.'),
    section('Failures', failures, 'No failure was seen.'),
    section('Memory', memoryRows(id, memory), 'Nothing is remembered yet.'),
    section('Sessions', timeline, 'No session has ended yet.'),
  ];
}

async function itemPage(project, id) {
  const item = await get(`projects/${project}/memory/${encodeURIComponent(id)}`);
  return [
    el('a', { href: hashOf({ project }) }, '← Back to the project'),
    el(
      'h1',
      {},
      item.kind.replace(/^./, (first) => first.toUpperCase()),
      tag(item.state),
    ),
    facts(item.facts),
  ];
}

async function searchPage(q) {
  const results = (await get('search', { q })).results.filter(({ total, error }) => total > 0 || error);
  const sections = results.map((found) =>
    section(found.project.name, memoryRows(found.project.id, found), found.error),
  );
  return [el('h1', {}, 'Search'), sections.length > 0 ? sections : quiet('Nothing matches.')];
}

async function libraryPage() {
  const { exists, text, library, resources, notes, problems } = await get('library');
  if (!exists) return [el('h1', {}, 'Library'), quiet(text)];
  const scopes = Map.groupBy(resources, ({ project, root }) => (project ? `${project}, in ${root}` : 'For you'));
  const resourceRow = ([title, copies]) =>
    el(
      'article',
      {},
      title,
      [...Map.groupBy(copies, ({ state }) => state)].map(([state, some]) =>
        tag(
          some.length === copies.length && state === 'current'
            ? state
            : `${state}: ${some.flatMap(({ hosts }) => hosts).join(', ')}`,
        ),
      ),
      copies
        .filter(({ diff, state }) => diff && state !== 'missing')
        .map(({ file, diff }) => el('details', {}, el('summary', { class: 'quiet' }, file), el('pre', {}, diff))),
    );
  return [
    el('h1', {}, 'Library'),
    quiet(library),
    [...scopes].map(([title, rows]) =>
      section(
        title,
        [...Map.groupBy(rows, ({ kind, name }) => (kind === name ? kind : `${kind} ${name}`))].map(resourceRow),
      ),
    ),
    section(
      'Notes',
      notes
        .filter(({ count }) => count > 0)
        .map(({ scope, project, count, folder }) => el('article', {}, `${project ?? scope}: ${count}`, quiet(folder))),
      'There are no notes yet.',
    ),
    problems.length > 0 &&
      section(
        'Problems',
        problems.map(({ file, line, reason }) => el('article', {}, reason, quiet(file, line && `line ${line}`))),
      ),
  ];
}

/** Replaces the content only when it differs, so that a selection or an open detail outlasts a redraw. */
function show(parent, children) {
  const next = el('div', {}, children);
  if (parent.drawn === next.innerHTML) return;
  parent.drawn = next.innerHTML;
  parent.replaceChildren(next);
}

let drawing = 0;
async function draw() {
  const turn = ++drawing;
  const { project: chosen, item, q, view } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  let content;
  try {
    const { projects } = await get('projects');
    const project = q || view ? undefined : (chosen ?? projects[0]?.id);
    const link = (route, text, isCurrent, title = '') =>
      el('a', { href: hashOf(route), 'aria-current': isCurrent, title }, text);
    if (turn === drawing)
      show(links, [
        projects.map(({ id, name, root }) => link({ project: id }, name, id === project, root)),
        el('hr', {}),
        link({ view: 'library' }, 'Library', view === 'library'),
      ]);
    const id = project && encodeURIComponent(project);
    content = await (q
      ? searchPage(q)
      : view
        ? libraryPage()
        : !id
          ? quiet('ctx has not been used in any repository yet.')
          : item
            ? itemPage(id, item)
            : projectPage(id));
  } catch (error) {
    content = el(
      'p',
      { class: 'bad' },
      error instanceof TypeError ? 'The console has stopped. Run `ctx web` again.' : error.message,
    );
  }
  if (turn === drawing) show(main, content);
}

search.value = new URLSearchParams(location.hash.slice(1)).get('q') ?? '';
search.addEventListener('input', () => location.replace(hashOf({ q: search.value })));
addEventListener('hashchange', () => {
  if (document.activeElement !== search) search.value = new URLSearchParams(location.hash.slice(1)).get('q') ?? '';
  draw();
});
const events = new EventSource(`/api/events?${new URLSearchParams({ token })}`);
events.addEventListener('message', draw);
events.addEventListener('open', () => (live.textContent = 'Live, read-only'));
events.addEventListener('error', () => (live.textContent = 'Not connected'));
setInterval(() => document.hidden || draw(), REDRAW_MS);
draw();
