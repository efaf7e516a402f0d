// An opened vector: what it asks, and what each implementation made of it.

const MOST_LINES_AT_FIRST = 12;
const MOST_CHARACTERS_AT_FIRST = 900;
const NO_INPUT = "The runs kept no input of this vector. `vecrun explain` shows it.";

const paragraph = (className, ...children) => element("p", { className }, ...children);
const chip = (status, ...words) => span(`status ${status}`, ...words);

// A text that page.py has shortened is its start, words for what is left out, and its end.
const isShortened = Array.isArray;
const piecesOf = (text, shown = (piece) => piece) =>
  isShortened(text) ? [shown(text[0]), span("left-out", text[1]), shown(text[2])] : [shown(text)];

function explanation(vector) {
  const question = questionOf(vector);
  const place = vector.file + (question?.line ? `:${question.line}` : "");
  const link = copyButton("link", "Copy link", () => addressOf({ vector: keyOf(vector) }));
  const worstFirst = [...vector.results].sort((a, b) => rankOf(a) - rankOf(b));
  const plain = worstFirst.filter((result) => !result.cause).map((result) => result.row.label);
  const isOnlyPassed = vector.results.every((result) => result.status === "pass");
  return element(
    "div",
    { className: "explanation" },
    paragraph("quiet", [place, ...vector.tags, ""].join(" · "), link),
    question?.description && prose(question.description),
    ...(question?.asked ?? []).map(([label, text]) => field(label, text)),
    ...worstFirst.filter((result) => result.cause).map((result) => answer(result, question)),
    isOnlyPassed && question?.verdicts && expectedField(question),
    isOnlyPassed && !question && tables.isAboutVectors && paragraph("quiet", NO_INPUT),
    plain.length && answerBlock("pass", paragraph("", chip("pass", "pass"), " ", plain.join(", "))),
  );
}

// Sentences, unlike data, take the direction of their own script.
function prose(text) {
  const made = element("p", { className: "prose", dir: "auto" });
  made.append(...piecesOf(text, visibleLines));
  return made;
}

const visibleLines = (text) => text.trim().split(/\r?\n/).map(visible).join("\n");
const answerBlock = (status, ...parts) => element("div", { className: `answer ${status}` }, ...parts);

function answer(result, question) {
  const { row, status, cause } = result;
  const given = explanationOf(result);
  const name = element("b", {}, row.label);
  const [reference, referenceSaid] = given.reference ?? [];
  const source = reference ? `, from the reference ${reference}` : "";
  const wasAsked = status !== "not_run";
  const sides = [
    status !== "pass" && question?.verdicts && expectedField(question, referenceSaid, source),
    wasAsked && given.verdict && field("observed", given.output || given.said, given.verdict),
  ];
  return answerBlock(
    status,
    paragraph("", chip(status, WORDS[status]), " ", name, " ", wasAsked && cause.title),
    cause.gap && gapNote(cause.gap),
    given.produced && field("produced", given.produced),
    sides.some(Boolean) && element("div", { className: "sides" }, ...sides),
    given.difference && differenceField(given.difference),
    given.said && (given.output || !given.verdict || !wasAsked) && field("message", given.said),
    given.printed && aligned(field("printed", given.printed)),
    given.stderr && aligned(field(`standard error${wasAsked ? "" : source}`, given.stderr)),
    ...(given.advice ?? []).map((line) => paragraph("quiet", line)),
    given.was &&
      element("div", { className: "sides" }, field("was", given.was[0]), field("is", given.was[1])),
    given.rerun && titled("rerun", copyable(given.rerun)),
  );
}

function expectedField({ output, outputs, verdicts }, referenceSaid, source = "") {
  const several = outputs > 1 ? `, with any of these ${outputs} outputs` : "";
  return field("expected", output || referenceSaid, verdicts, several + source);
}

function gapNote({ id, reason, link, href }) {
  const anchor = link && element(href ? "a" : "code", href && { href, rel: "noreferrer" }, link);
  return paragraph("", "Known gap ", element("b", {}, id), `: ${reason} `, anchor);
}

const titled = (label, ...parts) =>
  element("div", { className: "field" }, element("h3", {}, label), ...parts);

// A labelled text. A long one is folded until the reader asks for all of it.
function field(label, text, verdict, afterVerdict) {
  const made = titled(label);
  if (verdict) made.firstChild.append(" ", element("code", {}, verdict), afterVerdict ?? "");
  if (!text) return made;
  const shown = made.appendChild(element("pre", {}, ...piecesOf(text)));
  const { textContent: all } = shown;
  if (all.split("\n").length > MOST_LINES_AT_FIRST || all.length > MOST_CHARACTERS_AT_FIRST) {
    const more = isShortened(text) ? "Show more (some is left out)" : "Show all";
    const fold = () => {
      const isFolded = shown.classList.toggle("clamped");
      toggle.textContent = isFolded ? more : "Show less";
      toggle.ariaExpanded = !isFolded;
    };
    const toggle = made.appendChild(button("link", fold));
    fold();
  }
  return made;
}

function aligned(made) {
  made.classList.add("aligned");
  return made;
}

function differenceField(text) {
  const made = aligned(field("difference", text));
  made.classList.add("difference");
  const classOf = (line) => ({ "- ": "removed", "+ ": "added" })[line.slice(0, 2)] ?? "";
  const lines = text.split(/(?<=\n)/).map((line) => span(classOf(line), line));
  made.querySelector("pre").replaceChildren(...lines);
  return made;
}
