// All that the reader has chosen is in the address, after the #. So a view can be linked and
// reloaded, and Back undoes a step. Names stand there, not numbers, so a link outlives its run.

const SCOPES = ["suite", "file", "tag", "cause", "gap"];
const FILTERS = ["text", "implementation", "status", "disagree", ...SCOPES];
const CHOICES = ["by", "matrix", "causes", ...FILTERS, "page", "vector"];

let chosen = {};

function readAddress(hash) {
  const stated = [...new URLSearchParams(hash.slice(1))];
  return Object.fromEntries(stated.filter(([name]) => CHOICES.includes(name)));
}

function addressOf(choices) {
  const stated = CHOICES.filter((name) => choices[name] !== undefined);
  const address = new URL(location.href);
  address.hash = new URLSearchParams(stated.map((name) => [name, choices[name]]));
  return address.href;
}

// An address cannot hold a lone surrogate, but the JSON form of such an id can.
const keyOf = (vector) => (/\p{Cs}/u.test(vector.id) ? JSON.stringify(vector.id) : vector.id);

// Records new choices. With `isSameStep`, Back passes over the choices that these replace.
function remember(choices, isSameStep = false) {
  chosen = choices;
  if (addressOf(choices) === location.href) return;
  history[isSameStep ? "replaceState" : "pushState"](null, "", addressOf(choices));
}

// Changes some filters, and starts again at the first page.
function refine(filters, isSameStep = false) {
  remember({ ...chosen, ...filters, page: undefined, vector: undefined }, isSameStep);
  drawMatrix();
  drawList();
}

// Replaces all filters, and brings the list into view.
function showOnly(filters) {
  remember({ by: chosen.by, matrix: chosen.matrix, causes: chosen.causes, ...filters });
  drawMatrix();
  drawList();
  revealList();
}
