// Searching by text. Neither the layout nor the escapes of a value decide whether it is found.

const SPACE_AT_PUNCTUATION = /(?<=[{}[\],:])\s+|(?<!\s)\s+(?=[{}[\],:])/g;
const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
// A verdict stays with its side, as "expected valid, observed invalid" has its opposite's words.
const WORD = /(?:(?:expected|observed) )?(?:":\s+|\S)+/gi;

const unescaped = (text) => text.replace(JSON_ESCAPE, (escape) => JSON.parse(`"${escape}"`));
const squeezed = (text) =>
  text.replace(/\n(?:\| )?/g, " ").replace(SPACE_AT_PUNCTUATION, "").toLowerCase();
const spellingsOf = (text) => (text.includes("\\") ? [text, unescaped(text)] : [text]).map(squeezed);

// Where answers are ignored, a search picks the same vectors for every implementation.
function searchable(vector, itsResult) {
  const result = tables.isAboutVectors ? vector : itsResult;
  if (result.text === undefined) {
    const { row, cause } = result;
    const given = explanationOf(result);
    const question = questionOf(vector);
    const texts = [vector.id, visible(vector.id), vector.file, ...vector.tags, row?.label];
    if (cause) texts.push(cause.title, cause.gap?.id, cause.gap?.reason, cause.gap?.link);
    if (cause) texts.push(given.verdict, given.output, given.said, given.difference, given.stderr);
    if (cause) texts.push(given.printed, ...(given.reference ?? []), ...(given.was ?? []));
    if (question) texts.push(question.description, question.output);
    if (question) texts.push(...question.asked.map(([, text]) => text));
    result.isShortened = texts.some(isShortened);
    const kept = texts.flatMap((text) => (isShortened(text) ? [text[0], text[2]] : text || []));
    result.text = spellingsOf(kept.join("\0")).join("\0");
  }
  return result;
}

// The text is looked for as it stands. Only if it is nowhere are its words looked for one by one.
function search() {
  const text = (chosen.text ?? "").trim();
  if (!text) return { takes: () => true };
  const holding = (terms) => {
    const spelt = terms.map(spellingsOf);
    return (vector, result) =>
      spelt.every((ways) => ways.some((way) => searchable(vector, result).text.includes(way)));
  };
  const whole = holding([text]);
  const words = text.match(WORD).map((word) => word.replace(/[,:;]$/, "")).filter(Boolean);
  const isByWords = words.length > 1 && !vectors.some((v) => v.results.some((r) => whole(v, r)));
  return { takes: isByWords ? holding(words) : whole, isByWords };
}

// `missed` are the vectors that the search alone kept from the list.
function searchRemarks({ isByWords }, missed) {
  const shortened = missed.filter((v) => [v, ...v.results].some((r) => r.isShortened)).length;
  const unknown = missed.filter((vector) => !questionOf(vector)).length;
  const withoutInput = tables.isAboutVectors
    ? `The runs kept no input of ${number(unknown)} passing vectors, so a tally may lack some.`
    : "A vector that only passed is found by its id, file and tags alone.";
  return [
    isByWords && "No vector holds this text as it stands, so its words were looked for.",
    shortened && `Shortened text could hide a match in ${number(shortened)} more.`,
    unknown && withoutInput,
  ].filter(Boolean).join(" ");
}
