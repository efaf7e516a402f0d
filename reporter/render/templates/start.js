// Wiring the controls to the address, and drawing the page for the first time.

let isTyping = false;

function followAddress() {
  chosen = readAddress(location.hash);
  isTyping = false;
  drawMatrix();
  drawCauses();
  drawList();
}

function wireFilters() {
  const options = tables.names.map((name, column) => new Option(labels[column], name));
  byId("implementation").append(new Option("any implementation", ""), ...options);
  byId("implementation").hidden = byId("disagreement").hidden = !hasSeveral;
  byId("implementation").onchange = (e) => refine({ implementation: e.target.value || undefined });
  byId("disagreement").append(` (${number(vectors.filter((v) => v.isDisputed).length)})`);
  byId("disagree").onchange = (e) => refine({ disagree: e.target.checked ? "yes" : undefined });
  if (!vectors.some((vector) => vector.results.some((result) => result.status === "not_run"))) {
    document.querySelector("#statuses [value=not_run]").parentElement.remove();
  }
  byId("statuses").onchange = () => {
    const ticked = [...document.querySelectorAll("#statuses :checked")].map((box) => box.value);
    const isSome = document.querySelector("#statuses input:not(:checked)");
    refine({ status: isSome ? ticked.join(",") : undefined });
  };
  // A whole search is one step of the history, however many keys it takes.
  for (const field of document.querySelectorAll("[type=search]")) {
    field.oninput = () => {
      const { top } = field.getBoundingClientRect();
      const matrix = tables.isAboutVectors ? undefined : chosen.matrix;
      refine({ text: field.value || undefined, matrix }, isTyping);
      isTyping = true;
      scrollBy(0, field.getBoundingClientRect().top - top); // The matrix above may have shrunk.
    };
    field.onblur = () => (isTyping = false);
  }
  byId("clear").onclick = () => showOnly({});
}

function wirePage() {
  byId("axis").onchange = (event) => {
    remember({ ...chosen, by: event.target.value, matrix: undefined });
    drawMatrix();
  };
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target.type === "search" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("text").focus();
  };
  for (const link of document.querySelectorAll('a[href^="#"][href*="="]')) {
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      showOnly(readAddress(link.hash));
    };
  }
  window.onresize = fitMatrices;
  window.onpopstate = () => {
    followAddress();
    if (chosen.vector) revealList();
  };
  // A browser may put back what the controls held when the reader left, after the script has run.
  window.onpageshow = () => setTimeout(drawControls);
}

for (const section of document.querySelectorAll(".scripted")) section.hidden = false;
for (const section of document.querySelectorAll(".unscripted")) section.hidden = true;
for (const text of document.querySelectorAll("pre")) text.replaceChildren(inOrder(text.textContent));
wireFilters();
wirePage();
followAddress();
if (isFiltered() || chosen.vector || chosen.page) revealList();
