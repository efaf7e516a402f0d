import { MessageFormat } from "messageformat";
import { DraftFunctions } from "messageformat/functions";

// The data model's errors, by the suite's names for them. Any other failure to compile is of syntax.
const MODEL = /^(duplicate-(attribute|declaration|option-name|variant)|missing-(fallback|selector-annotation)|key-mismatch)$/;
const NAMES = { "key-mismatch": "variant-key-mismatch", "missing-fallback": "missing-fallback-variant" };

export function format_message({ source, locale, params, bidi_isolation }) {
  let message;
  try {
    message = new MessageFormat(locale, source, { bidiIsolation: bidi_isolation, functions: DraftFunctions });
  } catch ({ type }) {
    return { errors: [MODEL.test(type) ? (NAMES[type] ?? type) : "syntax-error"] };
  }
  const values = Object.fromEntries(params.map((p) => [p.name, p.type === "datetime" ? new Date(p.value) : p.value]));
  const errors = [];
  const text = message.format(values, (error) => errors.push(error.type));
  return { text, parts: message.formatToParts(values, () => {}), errors };
}
