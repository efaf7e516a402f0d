// The vectors and their results, from the blocks that page.py writes.

const STATUSES = ["pass", "fail", "skip", "known_interop_gap", "not_run"];
const WORST_FIRST = ["fail", "not_run", "known_interop_gap", "skip", "pass"];

const blocksOf = (role) => [...document.querySelectorAll(`script.${role}`)];
const tables = JSON.parse(blocksOf("tables")[0].textContent);
const hasSeveral = tables.names.length > 1;
// An implementation is shown with its version, unless it had another version on another suite.
const labels = tables.names.map((name, column) => {
  const own = new Set(tables.rows.filter((row) => row.column === column).map((row) => row.label));
  return own.size === 1 ? [...own][0] : name;
});
const explanationBlocks = blocksOf("explanations").map((script) => ({ script, parsed: null }));
const vectors = readVectors();

function readVectors() {
  const all = [];
  const suites = new Map();
  const known = tables.rows.map((row) => entry(suites, row.suite, () => new Map()));
  const files = tables.files.map((file) => visible(file) || "(no file)");
  const tagSets = tables.tags.map((tags) => (tags.length ? [...new Set(tags)].map(visible) : []));
  blocksOf("results").forEach((script, block) => {
    for (const record of JSON.parse(script.textContent)) {
      const [id, rowNumber, status, file, tags, cause, answer, index] = record;
      const row = tables.rows[rowNumber];
      let vector = known[rowNumber].get(id);
      if (!vector) {
        vector = { id, suite: row.suite, file: files[file], tags: tagSets[tags], results: [] };
        known[rowNumber].set(id, vector);
        all.push(vector);
      }
      vector.results.push({
        row, status: STATUSES[status], cause: tables.causes[cause], answer, block, index,
      });
    }
    script.remove();
  });
  for (const vector of hasSeveral ? all : []) {
    // What was skipped or never run has no answer to disagree with.
    const answers = vector.results.filter((r) => r.status === "pass" || r.answer);
    vector.isDisputed = answers.some((r) => (r.answer || "") !== (answers[0].answer || ""));
  }
  return all;
}

// A plain pass has no explanation.
function explanationOf(result) {
  if (result.index === undefined) return {};
  const block = explanationBlocks[result.block];
  block.parsed ??= JSON.parse(block.script.textContent);
  return block.parsed[result.index];
}

// What a vector asks and expects. The page may not know this of a vector that only passed.
const questionOf = (vector) => vector.results.map((r) => explanationOf(r).vector).find(Boolean);

const rankOf = (result) => WORST_FIRST.indexOf(result.status);

// A tag that only one vector of a suite has, such as an example's number, is a name and no group.
const sharedTags = new Set();
const tagsOfSuites = new Map();
for (const { suite, tags } of vectors) {
  const seen = entry(tagsOfSuites, suite, () => new Set());
  for (const tag of tags) (seen.has(tag) ? sharedTags : seen).add(tag);
}

// The ways to divide the vectors. Each gives the names of the rows that a vector counts in.
const AXES = {
  suite: (vector) => [vector.suite],
  file: (vector) => [vector.file],
  tag(vector) {
    const shared = vector.tags.filter((tag) => sharedTags.has(tag));
    return shared.length ? shared : [vector.tags.length ? "(other tags)" : "(no tag)"];
  },
};
