// Making elements. Users' text enters the page only as text nodes.

const WORDS = {
  pass: "pass", fail: "fail", skip: "skip", known_interop_gap: "gap", not_run: "not run",
};
// Characters that show as nothing, or as a plain space.
const UNSEEN = /((?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/gu;
const UNCOUNTABLE_SPACES = /( {2,}|^ | $)/;
const RIGHT_TO_LEFT =
  "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]";
const RIGHT_TO_LEFT_WORDS = new RegExp(`(${RIGHT_TO_LEFT}+(?: ${RIGHT_TO_LEFT}+)*)`, "u");

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");

function escapeOf(character) {
  const digits = character.codePointAt(0).toString(16).padStart(4, "0");
  return digits.length > 4 ? `\\u{${digits}}` : `\\u${digits}`;
}
const visible = (text) => text.replace(UNSEEN, escapeOf);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean).map((c) => (typeof c === "string" ? inOrder(c) : c)));
  return made;
}

// Arabic or Hebrew words are set apart, or they would reverse the quotes and numbers between them.
function inOrder(text) {
  const parts = text.split(RIGHT_TO_LEFT_WORDS);
  if (parts.length === 1) return text;
  const made = new DocumentFragment();
  parts.forEach((part, n) => made.append(n % 2 ? element("bdi", { textContent: part }) : part));
  return made;
}

const span = (className, ...children) => element("span", { className }, ...children);
const button = (className, onclick, ...children) =>
  element("button", { type: "button", className, onclick }, ...children);

// An id, shown so that no other id looks the same. Splitting at a group keeps it at odd indexes.
function nameOf(id) {
  const spaced = (text) =>
    text.split(UNCOUNTABLE_SPACES).map((part, n) => (n % 2 ? span("space", part) : part));
  const shown = id.length > 2000 ? `${id.slice(0, 1500)}...${id.slice(-500)}` : id;
  const parts = shown.split(UNSEEN);
  return span("name", ...parts.flatMap((p, n) => (n % 2 ? span("escape", escapeOf(p)) : spaced(p))));
}

// `textOf` is asked at the click. A page served over plain HTTP has no `navigator.clipboard`.
function copyButton(className, label, textOf) {
  const made = button(className, copy, label);
  made.ariaLive = "polite";
  async function copy() {
    const isCopied = await navigator.clipboard?.writeText(textOf()).then(() => true, () => false);
    made.textContent = isCopied || copyBySelecting(textOf()) ? "Copied" : "Not copied";
    made.focus({ preventScroll: true });
    setTimeout(() => (made.textContent = label), 1500);
  }
  return made;
}

function copyBySelecting(value) {
  const field = element("textarea", { value, style: "position: fixed; top: 0; opacity: 0" });
  document.body.append(field);
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  return isCopied;
}

function copyable(text) {
  const shown = element("pre", { tabIndex: 0 }, text);
  return element("div", { className: "command" }, shown, copyButton("boxed", "Copy", () => text));
}

function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}
