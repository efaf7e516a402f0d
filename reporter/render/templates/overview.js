// The matrix and the causes. A click on any number lists just the vectors that it counts.

const NARROWEST_COLUMN = 190;
const NARROWEST_OF_PAIRS = 85;
const IN_BARS = ["pass", "fail", "not_run", "known_interop_gap", "skip"];
const hasSeveralSuites = tables.rows.some((row) => row.suite !== tables.rows[0].suite);
let breakdown;
const countedCauses = countCauses();

const tallyOf = (status, count) => `${number(count)} ${WORDS[status]}`;
const nameIfSeveral = (column) => (hasSeveral ? tables.names[column] : undefined);

function chosenAxis() {
  const offered = [...document.querySelectorAll("#axis input")].map((input) => input.value);
  if (offered.includes(chosen.by)) return chosen.by;
  // The breakdown of a single file would only repeat the scores.
  return offered[0] === "file" && !tables.files[1] && sharedTags.size ? "tag" : offered[0];
}

// The vectors that the matrix counts, and its rows so far. On the site, the search narrows them.
function currentBreakdown() {
  const text = tables.isAboutVectors && chosen.text?.trim() ? chosen.text : undefined;
  if (!breakdown || breakdown.text !== text) {
    const { takes } = text ? search() : { takes: () => true };
    breakdown = { text, counted: vectors.filter((vector) => takes(vector)), rows: new Map() };
  }
  return breakdown;
}

const matrixRows = (axis) => entry(currentBreakdown().rows, axis, () => countRows(axis));

function countRows(axis) {
  const suites = new Map();
  for (const vector of breakdown.counted) {
    const rows = entry(suites, vector.suite, () => new Map());
    for (const name of AXES[axis](vector)) {
      const row = entry(rows, name, () => ({ suite: vector.suite, name, cells: [] }));
      for (const { row: { column }, status } of vector.results) {
        const cell = (row.cells[column] ??= {});
        cell[status] = (cell[status] ?? 0) + 1;
        row[status] = (row[status] ?? 0) + 1;
      }
    }
  }
  const all = [...suites.values()].flatMap((rows) => [...rows.values()]);
  for (const row of all) {
    const suite = hasSeveralSuites ? row.suite : undefined;
    row.title = axis !== "suite" && hasSeveralSuites ? `${suite}: ${row.name}` : row.name;
    row.filters = { text: breakdown.text, suite, [axis]: row.name };
  }
  const by = (status, a, b) => (b[status] ?? 0) - (a[status] ?? 0);
  return all.sort((a, b) => by("fail", a, b) || by("not_run", a, b) || by("known_interop_gap", a, b));
}

function drawMatrix() {
  const axis = chosenAxis();
  document.querySelector(`#axis [value="${axis}"]`).checked = true;
  const turn = (page) => (remember({ ...chosen, matrix: unlessFirst(page) }), drawMatrix());
  const shown = paged(byId("matrix-pages"), matrixRows(axis), 10, Number(chosen.matrix), turn);
  fillMatrix(byId("matrix"), axis, shown);
  if (tables.isAboutVectors) drawMatches();
  fitMatrices();
}

// How each implementation does on the vectors that the search picks.
function drawMatches() {
  const { text, counted } = breakdown;
  const rows = (text ? matrixRows("suite") : []).map((row) => {
    const size = counted.filter((vector) => vector.suite === row.suite).length;
    const title = `${number(size)} of ${hasSeveralSuites ? row.suite : number(vectors.length)}`;
    return { ...row, title };
  });
  for (const table of document.querySelectorAll(".matching")) fillMatrix(table, "matches", rows);
  const taken = new Set(counted);
  const remarks = text && searchRemarks(search(), vectors.filter((vector) => !taken.has(vector)));
  byId("matched").textContent = (counted.length ? "" : "No vector matches. ") + (remarks ?? "");
}

function fillMatrix(table, corner, rows) {
  const headings = [corner, ...labels].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...headings));
  table.replaceChildren(head, element("tbody", {}, ...rows.map(matrixRow)));
  table.hidden = rows.length === 0;
}

function matrixRow({ title, filters, cells }) {
  // A path or a name such as a_b has no spaces, so a line may end at its punctuation.
  const words = title.split(/(?<=[/_])|(?=\.\p{L})/u).flatMap((word) => [word, element("wbr")]);
  const heading = element("th", { scope: "row" }, button("", () => showOnly(filters), ...words));
  const row = element("tr", {}, heading);
  labels.forEach((label, column) => {
    const cell = row.insertCell();
    const counts = cells[column];
    if (!counts) return;
    const present = IN_BARS.filter((status) => counts[status]);
    const bar = present.map((s) => element("span", { className: s, style: `flex: ${counts[s]}` }));
    const numbers = present.flatMap((status) => {
      const show = () => showOnly({ ...filters, implementation: nameIfSeveral(column), status });
      return [button(`count ${status}`, show, tallyOf(status, counts[status])), " "];
    });
    cell.dataset.label = label;
    cell.append(span("bar", ...bar), ...numbers);
  });
  return row;
}

// Columns that do not fit are stacked, because a failing one must never be off the screen.
// So are those in which a word would have to be broken.
function fitMatrices() {
  for (const table of document.querySelectorAll(".matrix")) {
    const narrowest = table.matches(".pairs") ? NARROWEST_OF_PAIRS : NARROWEST_COLUMN;
    const needed = (table.tHead?.rows[0].cells.length ?? 0) * narrowest;
    table.classList.toggle("columns", needed <= table.parentElement.clientWidth);
    const isTooNarrow = (cell) => cell.scrollWidth > cell.clientWidth;
    if ([...table.querySelectorAll("th, .pairs td")].some(isTooNarrow)) table.classList.remove("columns");
  }
}

function countCauses() {
  const counted = labels.map(() => new Map());
  for (const vector of vectors) {
    for (const { row: { column }, cause, status } of vector.results) {
      if (status !== "fail") continue;
      entry(counted[column], cause.title, () => ({ title: cause.title, column, count: 0 })).count++;
    }
  }
  return counted.flatMap((own) => [...own.values()]).sort((a, b) => b.count - a.count);
}

function drawCauses() {
  const turn = (page) => (remember({ ...chosen, causes: unlessFirst(page) }), drawCauses());
  const shown = paged(byId("cause-pages"), countedCauses, 8, Number(chosen.causes), turn);
  byId("causes").replaceChildren(...shown.map((cause) => causeRow(cause, countedCauses[0].count)));
  byId("causes-section").hidden = countedCauses.length === 0;
}

function causeRow({ title, column, count }, largest) {
  const row = button(
    "tally fail",
    () => showOnly({ cause: title, implementation: nameIfSeveral(column), status: "fail" }),
    span("count fail", tallyOf("fail", count)),
    span("what", title),
    hasSeveral && span("who", labels[column]),
  );
  row.style.setProperty("--share", `${(100 * count) / largest}%`);
  return element("li", {}, row);
}
