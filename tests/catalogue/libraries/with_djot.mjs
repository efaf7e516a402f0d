import { parse, renderAST, renderHTML } from "@djot/djot";

export const html = (text) => renderHTML(parse(text));
export const ast = ({ text, source_positions }) => renderAST(parse(text, { sourcePositions: source_positions }));
