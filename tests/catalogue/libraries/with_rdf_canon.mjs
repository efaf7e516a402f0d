import { canonize } from "rdf-canonize";

export const rejects = (error) => error.message.startsWith("Maximum deep iterations exceeded");

export function canonicalize({ nquads, hash_algorithm }, canonicalIdMap) {
  const options = { algorithm: "RDFC-1.0", inputFormat: "application/n-quads", maxWorkFactor: 3 };
  return canonize(nquads, { ...options, messageDigestAlgorithm: hash_algorithm.toLowerCase(), canonicalIdMap });
}

export async function issue_identifiers(test) {
  const issued = new Map();
  await canonicalize(test, issued);
  return Object.fromEntries(issued);
}
