// Lists are paged, so that the document stays small however large the run is.

const controlsOf = (nav) => [...nav.querySelectorAll("button, input")];

// Fills `nav` for the page `wanted`, counted from 1, and gives the items of that page.
// `turn` is called with the page that the reader asks for.
function paged(nav, items, size, wanted, turn) {
  const last = Math.max(Math.ceil(items.length / size), 1);
  const within = (page) => Math.min(Math.max(Math.trunc(page) || 1, 1), last);
  const page = within(wanted);
  const step = (label, to) => {
    const made = button("boxed", () => within(to) === page || turn(to), label);
    made.ariaDisabled = within(to) === page;
    return made;
  };
  const field = element("input", { type: "number", min: 1, max: last, value: page });
  field.onchange = () => {
    field.onchange = null; // Removing a field that has the focus would report its change again.
    turn(within(field.valueAsNumber));
  };
  const place = element("label", {}, "Page ", field, ` of ${number(last)}`);
  const focused = controlsOf(nav).indexOf(document.activeElement);
  nav.replaceChildren(step("Previous", page - 1), place, step("Next", page + 1));
  nav.hidden = last === 1;
  controlsOf(nav)[focused]?.focus({ preventScroll: true });
  return items.slice((page - 1) * size, page * size);
}

// A page as the address states it.
const unlessFirst = (page) => (page > 1 ? page : undefined);
