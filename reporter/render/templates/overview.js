// The matrix and the causes. A click on any number lists just the vectors that it counts.

const NARROWEST_COLUMN = 190;
const IN_BARS = ["pass", "fail", "known_interop_gap", "skip"];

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
      const row = entry(rows, name, () => (
        { suite: vector.suite, name, cells: [], fail: 0, known_interop_gap: 0, skip: 0, pass: 0 }
      ));
      for (const { row: { column }, status } of vector.results) {
        const cell = (row.cells[column] ??= {});
        cell[status] = (cell[status] ?? 0) + 1;
        row[status] += 1;
      }
    }
  }
  const all = [...suites.values()].flatMap((rows) => [...rows.values()]);
  for (const row of all) {
    row.title = axis !== "suite" && suites.size > 1 ? `${row.suite}: ${row.name}` : row.name;
    row.filters = { suite: suites.size > 1 ? row.suite : undefined, [axis]: row.name };
  }
  return all.sort((a, b) => b.fail - a.fail || b.known_interop_gap - a.known_interop_gap);
}

function drawMatrix() {
  const axis = chosenAxis();
  const rows = matrixRows(axis);
  const nav = byId("matrix-pages");
  document.querySelector(`#axis [value="${axis}"]`).checked = true;
  const headings = [axis, ...labels].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...headings));
  const draw = (page) => {
    const shown = paged(nav, rows, 10, page, (next) => (draw(next), revealHeadingOf(nav)));
    byId("matrix").replaceChildren(head, element("tbody", {}, ...shown.map(matrixRow)));
  };
  draw(1);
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

function drawCauses() {
  const counted = labels.map(() => new Map());
  for (const vector of vectors) {
    for (const { row: { column }, cause, status } of vector.results) {
      if (status !== "fail") continue;
      entry(counted[column], cause.title, () => ({ title: cause.title, column, count: 0 })).count++;
    }
  }
  const causes = counted.flatMap((own) => [...own.values()]).sort((a, b) => b.count - a.count);
  const nav = byId("cause-pages");
  const draw = (page) => {
    const shown = paged(nav, causes, 8, page, (next) => (draw(next), revealHeadingOf(nav)));
    byId("causes").replaceChildren(...shown.map((cause) => causeRow(cause, causes[0].count)));
  };
  byId("causes-section").hidden = causes.length === 0;
  draw(1);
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
