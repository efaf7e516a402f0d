
"use strict";
// Users' text enters the page only as text nodes. Lists are paged, so the DOM stays small.

const STATUSES = ["pass", "fail", "skip", "known_interop_gap"];
const WORST_FIRST = ["fail", "known_interop_gap", "skip", "pass"];
const WORDS = { pass: "pass", fail: "fail", skip: "skip", known_interop_gap: "gap" };
const UNSEEN = /[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]/gu;

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const visible = (text) =>
  text.replace(UNSEEN, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
const diverges = (result) => result.status === "fail" || result.status === "known_interop_gap";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const span = (className, ...children) => element("span", { className }, ...children);
const tally = (status, count) => span(`count ${status}`, `${number(count)} ${WORDS[status]}`);
const button = (onclick, ...children) => element("button", { type: "button", onclick }, ...children);

function getOrAdd(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

// The data: html.py writes blocks of results, then the tables that they refer to.

const blocks = [...document.querySelectorAll('script[type="application/json"]')];
const tables = JSON.parse(blocks.pop().textContent);
const implementations = tables.implementations;
const vectors = readVectors();

function readVectors() {
  const found = new Map();
  const files = tables.files.map(visible);
  const tagSets = tables.tags.map((tags) => [...new Set(tags)].map(visible));
  for (const block of blocks) {
    for (const record of JSON.parse(block.textContent)) {
      const [id, rowNumber, status, file, tags, kind, line, details, answer, word] = record;
      const row = tables.rows[rowNumber];
      const vector = getOrAdd(found, id, () => ({
        id: visible(id), suite: row.suite, file: files[file], tags: tagSets[tags], results: [],
      }));
      vector.line ??= line;
      vector.word ??= word;
      vector.results.push({
        row, status: STATUSES[status], kind: tables.kinds[kind], details, answer,
      });
    }
    block.remove();
  }
  const all = [...found.values()];
  for (const vector of all) {
    // A vector that was skipped or never run has no answer to disagree with.
    const answers = vector.results.filter((r) => r.status === "pass" || r.answer);
    vector.disputed = answers.some((r) => (r.answer || "") !== (answers[0].answer || ""));
    vector.rank = Math.min(...vector.results.map((r) => WORST_FIRST.indexOf(r.status)));
  }
  return all.sort((a, b) => a.rank - b.rank);
}

// The buttons are not redrawn when the page turns, so that they keep the keyboard's focus.
function paged(nav, items, size, draw) {
  let start = 0;
  const turn = (by) => {
    if (start + by >= 0 && start + by < items.length) start += by;
    const end = Math.min(start + size, items.length);
    draw(items.slice(start, end));
    where.textContent = `${number(start + 1)} to ${number(end)} of ${number(items.length)}`;
    previous.ariaDisabled = start === 0;
    next.ariaDisabled = end === items.length;
  };
  const previous = button(() => turn(-size), "Previous");
  const next = button(() => turn(size), "Next");
  const where = span("");
  nav.replaceChildren(previous, next, where);
  nav.hidden = items.length <= size;
  turn(0);
}

// The matrix

const AXES = {
  suite: (vector) => [vector.suite],
  file: (vector) => [`${vector.suite}: ${vector.file}`],
  tag: (vector) => (vector.tags.length ? vector.tags : ["(no tag)"]),
};

function drawMatrix() {
  const axis = document.querySelector("#axis :checked").value;
  const rows = new Map();
  for (const vector of vectors) {
    for (const name of AXES[axis](vector)) {
      const row = getOrAdd(rows, name, () => ({ name, cells: [], fail: 0, known_interop_gap: 0 }));
      for (const result of vector.results) {
        const cell = (row.cells[result.row.implementation] ??= {});
        cell[result.status] = (cell[result.status] ?? 0) + 1;
        if (diverges(result)) row[result.status] += 1;
      }
    }
  }
  const sorted = [...rows.values()].sort(
    (a, b) => b.fail - a.fail || b.known_interop_gap - a.known_interop_gap,
  );
  const headings = [axis, ...implementations].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...headings));
  paged(byId("matrix-pages"), sorted, 15, (page) => {
    const body = element("tbody", {}, ...page.map((row) => matrixRow(axis, row)));
    byId("matrix").replaceChildren(head, body);
  });
}

function matrixRow(axis, { name, cells }) {
  const only = { label: `${axis} ${name}`, takes: (vector) => AXES[axis](vector).includes(name) };
  const row = element("tr", {}, element("th", { scope: "row" }, button(() => filterVectors(only), name)));
  implementations.forEach((_, column) => {
    const cell = row.insertCell();
    const counts = cells[column];
    if (!counts) return;
    const present = ["pass", "fail", "known_interop_gap", "skip"].filter((s) => counts[s]);
    const bar = present.map((s) => element("span", { className: s, style: `flex: ${counts[s]}` }));
    const words = present.flatMap((s) => [tally(s, counts[s]), " "]);
    cell.append(button(() => filterVectors(only, column), span("bar", ...bar), ...words));
  });
  return row;
}

// The kinds of divergence

function drawKinds() {
  const counted = implementations.map(() => new Map());
  for (const vector of vectors) {
    for (const { row, kind, status } of vector.results.filter(diverges)) {
      const column = row.implementation;
      getOrAdd(counted[column], kind, () => ({ kind, status, column, count: 0 })).count += 1;
    }
  }
  const groups = counted.flatMap((kinds) => [...kinds.values()]);
  groups.sort((a, b) => (b.status === "fail") - (a.status === "fail") || b.count - a.count);
  byId("kinds-section").hidden = groups.length === 0;
  paged(byId("kind-pages"), groups, 6, (page) => byId("kinds").replaceChildren(...page.map(kindRow)));
}

function kindRow({ kind, status, column, count }) {
  const only = { label: kind.title, takes: (_, result) => result.kind === kind };
  const cells = [
    tally(status, count),
    span("", kind.title),
    span("place", implementations.length > 1 ? implementations[column] : ""),
  ];
  return element("li", {}, button(() => filterVectors(only, column), ...cells));
}

// The vectors

let scope = null;

function filterVectors(only, column = "") {
  scope = only;
  byId("implementation").value = column;
  byId("scope").hidden = !only;
  byId("scope").textContent = only ? `${only.label} ✕` : "";
  byId("scope").ariaLabel = only && `Remove the filter: ${only.label}`;
  drawVectors();
  byId("found").focus();
  if (only) byId("found").scrollIntoView();
}

function drawVectors() {
  const statuses = new Set([...document.querySelectorAll("#statuses :checked")].map((c) => c.value));
  const words = byId("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const column = byId("implementation").value;
  const disputedOnly = byId("disagree").checked;
  const takes = (vector, result) =>
    statuses.has(result.status) &&
    (column === "" || result.row.implementation === Number(column)) &&
    (!scope || scope.takes(vector, result)) &&
    words.every((word) => searchText(vector, result).includes(word));
  const found = vectors.filter(
    (vector) => (vector.disputed || !disputedOnly) && vector.results.some((r) => takes(vector, r)),
  );
  byId("found").textContent = `${number(found.length)} of ${number(vectors.length)}`;
  const headings = ["vector", ...implementations].map((name) => span("", name));
  const head = element("div", { className: "row head" }, ...headings);
  paged(byId("vector-pages"), found, 50, (page) =>
    byId("vectors").replaceChildren(head, ...page.map(vectorRow)),
  );
}

function searchText(vector, result) {
  result.text ??= [vector.id, vector.file, ...vector.tags, result.kind?.title, result.details]
    .join("\n")
    .toLowerCase();
  return result.text;
}

function vectorRow(vector) {
  const cells = implementations.map((_, column) => {
    const status = vector.results.find((r) => r.row.implementation === column)?.status;
    return status ? span(`status ${status}`, WORDS[status]) : span("");
  });
  const summary = element("summary", { className: "row" }, span("name", vector.id), ...cells);
  const place = vector.file + (vector.line ? `:${vector.line}` : "");
  const about = element("p", { className: "place" }, [place, ...vector.tags].join(" · "));
  const parts = vector.results.flatMap((result) => explanation(vector, result));
  return element("details", {}, summary, element("div", { className: "explanation" }, about, ...parts));
}

function explanation(vector, result) {
  const { row, status, kind, details } = result;
  const name = element("b", {}, implementations[row.implementation]);
  const line = element("p", {}, name, " ", span(`status ${status}`, WORDS[status]));
  if (kind) line.append(": ", kind.title);
  if (/^https?:\/\//.test(kind?.link ?? "")) {
    line.append(" ", element("a", { href: kind.link, rel: "noreferrer" }, "link"));
  }
  const parts = details ? [line, element("pre", {}, details)] : [line];
  if (row.rerun && diverges(result)) {
    parts.push(element("pre", { className: "command" }, `${row.rerun} ${vector.word ?? vector.id}`));
  }
  return parts;
}

function start() {
  const several = implementations.length > 1;
  const options = implementations.map((name, column) => new Option(name, column));
  byId("implementation").append(new Option("any implementation", ""), ...options);
  byId("implementation").hidden = byId("disagreement").hidden = !several;
  byId("disagreement").append(` (${number(vectors.filter((v) => v.disputed).length)})`);
  byId("explorer").style.setProperty("--columns", implementations.length);
  byId("axis").onchange = drawMatrix;
  byId("filters").oninput = drawVectors;
  byId("scope").onclick = () => filterVectors(null);
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target === byId("text") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("text").focus();
  };
  drawMatrix();
  drawKinds();
  drawVectors();
  byId("totals").hidden = true;
  byId("explorer").hidden = false;
}

start();
