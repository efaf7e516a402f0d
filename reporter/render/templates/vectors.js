// The list of vectors, and the controls that filter it. Both are drawn from `chosen` alone.

const PAGE_SIZE = 50;

const chosenStatuses = () => chosen.status?.split(",") ?? STATUSES;
const isFiltered = () => FILTERS.some((name) => chosen[name] !== undefined);
// An address can also name a tag that has no row.
const namesOn = (axis, vector) => AXES[axis](vector).concat(axis === "tag" ? vector.tags : []);

// Each vector that the filters take, with its worst result that they take. The worst come first.
function filtered() {
  const [statuses, wanted] = [chosenStatuses(), search()];
  const axes = Object.keys(AXES).filter((axis) => chosen[axis] !== undefined);
  const is = (name, value) => chosen[name] === undefined || chosen[name] === value;
  const takes = (result) =>
    statuses.includes(result.status) &&
    is("implementation", tables.names[result.row.column]) &&
    is("cause", result.cause?.title) &&
    is("gap", result.cause?.gap?.id);
  const missed = [];
  const ranks = WORST_FIRST.map(() => []);
  for (const vector of vectors) {
    if (chosen.disagree && !vector.isDisputed) continue;
    if (!axes.every((axis) => namesOn(axis, vector).includes(chosen[axis]))) continue;
    let worst;
    for (const result of vector.results) {
      const isWorse = !worst || rankOf(result) < rankOf(worst);
      if (isWorse && takes(result) && wanted.takes(vector, result)) worst = result;
    }
    if (worst) ranks[rankOf(worst)].push({ vector, worst });
    else if (vector.results.some(takes)) missed.push(vector);
  }
  return { found: ranks.flat(), remarks: searchRemarks(wanted, missed) };
}

function drawControls() {
  for (const field of document.querySelectorAll("[type=search]")) {
    if (field.value !== (chosen.text ?? "")) field.value = chosen.text ?? "";
  }
  byId("implementation").value = chosen.implementation ?? "";
  byId("disagree").checked = Boolean(chosen.disagree);
  for (const box of document.querySelectorAll("#statuses input")) {
    box.checked = chosenStatuses().includes(box.value);
  }
  // A link to an earlier run may name an implementation that this page has no control for.
  const isUnknown = !tables.names.includes(chosen.implementation);
  const scopes = [...SCOPES, ...(isUnknown ? ["implementation"] : [])];
  byId("scopes").replaceChildren(...scopes.filter((name) => chosen[name] !== undefined).map(scope));
  byId("clear").hidden = !isFiltered();
}

function scope(name) {
  const label = `${name}: ${chosen[name]}`;
  const made = button("", () => (refine({ [name]: undefined }), revealList()), `${label} ×`);
  made.ariaLabel = `Remove the filter: ${label}`;
  return made;
}

function drawList() {
  const { found, remarks } = filtered();
  const linked = chosen.vector ? found.findIndex((f) => keyOf(f.vector) === chosen.vector) : -1;
  const page = linked < 0 ? Number(chosen.page) : Math.floor(linked / PAGE_SIZE) + 1;
  const rows = paged(byId("vector-pages"), found, PAGE_SIZE, page, turnPage).map(vectorRow);
  paged(byId("vector-pages-above"), found, PAGE_SIZE, page, turnPage);
  drawControls();
  byId("searched").textContent = remarks;
  byId("found").textContent = `${number(found.length)} of ${number(vectors.length)}`;
  byId("missing").hidden = !chosen.vector || linked >= 0;
  byId("missing").replaceChildren("This list has no vector ", nameOf(chosen.vector ?? ""), ".");
  byId("vectors").replaceChildren(...(rows.length ? rows : [emptyList()]));
}

// The focus goes to the same control above the list, from where the next page is one key away.
function turnPage(page) {
  const [above, below] = [byId("vector-pages-above"), byId("vector-pages")];
  const used = Math.max(...[above, below].map((n) => controlsOf(n).indexOf(document.activeElement)));
  remember({ ...chosen, page: unlessFirst(page), vector: undefined });
  drawList();
  revealList();
  controlsOf(above)[used]?.focus({ preventScroll: true });
}

function revealList() {
  const opened = document.querySelector("#vectors details[open]");
  (opened?.firstChild ?? byId("found")).focus({ preventScroll: true });
  (opened ?? document.querySelector("#list .heading")).scrollIntoView();
}

function emptyList() {
  const text = isFiltered() ? "No vector matches these filters." : "This run holds no vector.";
  const clear = isFiltered() && button("boxed", () => showOnly({}), "Show all vectors");
  return element("div", { className: "empty" }, paragraph("", text), clear);
}

function vectorRow({ vector, worst }) {
  const { cause } = worst;
  const why = cause && span("why", cause.gap ? `${cause.gap.id}: ${cause.gap.reason}` : cause.title);
  const summary = element("summary", {}, nameOf(vector.id), span("chips", ...chips(vector)), why);
  const row = element("details", { open: keyOf(vector) === chosen.vector }, summary);
  if (row.open) row.append(explanation(vector));
  const setOpen = (isOpen) => {
    if (isOpen && !row.children[1]) row.append(explanation(vector));
    const isLinked = keyOf(vector) === chosen.vector;
    if (isOpen === isLinked) return;
    const page = byId("vector-pages").querySelector("input").valueAsNumber;
    const linked = isOpen ? keyOf(vector) : undefined;
    // This is no step of the history: once the vector is closed, Back would have nothing to undo.
    remember({ ...chosen, page: unlessFirst(page), vector: linked }, true);
  };
  summary.onclick = () => setOpen(!row.open);
  // The browser's own search can open a row without a click.
  row.ontoggle = () => row.open && !row.children[1] && row.append(explanation(vector));
  return row;
}

// Each implementation that did not pass is named. Those that passed are only counted.
function chips({ results }) {
  const others = results.filter((r) => r.status !== "pass").sort((a, b) => rankOf(a) - rankOf(b));
  const passes = results.length - others.length;
  const named = others.map(({ status, row }) =>
    chip(status, element("b", {}, WORDS[status]), hasSeveral && ` ${tables.names[row.column]}`),
  );
  return [...named, passes && chip("pass", hasSeveral ? `${passes} pass` : "pass")];
}
