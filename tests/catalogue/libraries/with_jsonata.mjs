import jsonata from "jsonata";

// The codes of the library's own limits on depth and time.
const CODES = { D1011: "U1001", D1012: "U1001" };

export async function evaluate({ expression, data, bindings, timelimit, depth }) {
  try {
    const result = await jsonata(expression, { timeout: timelimit, stack: depth }).evaluate(data, bindings);
    return { result };
  } catch ({ code, token, message, functionName, value }) {
    return { error: { code: CODES[code] ?? code, token, message, functionName, value: typeof value === "string" ? value : undefined } };
  }
}
