import parseDataUrl from "data-urls";

class NoDataUrl extends Error {}
export const rejects = (error) => error instanceof NoDataUrl;

export function parse(url) {
  const found = parseDataUrl(url);
  if (!found) throw new NoDataUrl();
  return { mime_type: found.mimeType.toString(), body: [...found.body] };
}
