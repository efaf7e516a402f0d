// The matrix and the causes. A click on any number lists just the vectors that it counts.

const NARROWEST_COLUMN = 190;
const IN_BARS = ["pass", "fail", "not_run", "known_interop_gap", "skip"];
const rowsByAxis = new Map();
const countedCauses = countCauses();

const tallyOf = (status, count) => `${number(count)} ${WORDS[status]}`;
const nameIfSeveral = (column) => (hasSeveral ? tables.names[column] : undefined);

function chosenAxis() {
  const offered = [...document.querySelectorAll("#axis input")].map((input) => input.value);
  if (offered.includes(chosen.by)) return chosen.by;
  // The breakdown of a single file would only repeat the scores.
  return offered[0] === "file" && !tables.files[1] && tables.tags[1] ? "tag" : offered[0];
}

function matrixRows(axis) {
  const suites = new Map();
  for (const vector of vectors) {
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
    row.title = axis !== "suite" && suites.size > 1 ? `${row.suite}: ${row.name}` : row.name;
    row.filters = { suite: suites.size > 1 ? row.suite : undefined, [axis]: row.name };
  }
  const by = (status, a, b) => (b[status] ?? 0) - (a[status] ?? 0);
  return all.sort((a, b) => by("fail", a, b) || by("not_run", a, b) || by("known_interop_gap", a, b));
}

function drawMatrix() {
  const axis = chosenAxis();
  const rows = entry(rowsByAxis, axis, () => matrixRows(axis));
  document.querySelector(`#axis [value="${axis}"]`).checked = true;
  const headings = [axis, ...labels].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...headings));
  const turn = (page) => (remember({ ...chosen, matrix: unlessFirst(page) }), drawMatrix());
  const shown = paged(byId("matrix-pages"), rows, 10, Number(chosen.matrix), turn);
  byId("matrix").replaceChildren(head, element("tbody", {}, ...shown.map(matrixRow)));
  fitMatrices();
}

function matrixRow({ title, filters, cells }) {
  const heading = element("th", { scope: "row" }, button("", () => showOnly(filters), title));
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
function fitMatrices() {
  for (const table of document.querySelectorAll(".matrix")) {
    const needed = (table.tHead?.rows[0].cells.length ?? 0) * NARROWEST_COLUMN;
    table.classList.toggle("columns", needed <= table.parentElement.clientWidth);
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
