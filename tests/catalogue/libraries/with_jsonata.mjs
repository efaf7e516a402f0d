import jsonata from "jsonata";

export async function evaluate({ expression, data, bindings, timelimit, depth }) {
  try {
    const result = await jsonata(expression, { timeout: timelimit, stack: depth }).evaluate(data, bindings);
    return { result };
  } catch ({ code, token, message, functionName, value }) {
    return { error: { code, token, message, functionName, value: typeof value === "string" ? value : undefined } };
  }
}
