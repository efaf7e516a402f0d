import { parse, renderAST, renderHTML } from "@djot/djot";

function tree(text, sourcePositions) {
  // The library remembers which way the last marked quote faced, even from another document.
  parse(`{"a '}`);
  return parse(text, { sourcePositions });
}

export const to_html = (text) => renderHTML(tree(text, false));
export const to_ast = ({ text, source_positions }) => renderAST(tree(text, source_positions));
