import { SourceMapConsumer } from "source-map";

// A TypeError is the library tripping over a map, and not its verdict on one.
export const rejects = (error) => error.constructor === Error;

export const parse = (text) =>
  SourceMapConsumer.with(text, null, (map) => {
    map.eachMapping(() => {});
    return (map.x_google_ignoreList ?? []).map((index) => map.sources[index]);
  });

export async function look_up({ maps, line, column }) {
  let found = { line: line + 1, column };
  for (const text of maps) found = await SourceMapConsumer.with(text, null, (map) => map.originalPositionFor(found));
  return { ...found, line: found.line && found.line - 1 };
}
