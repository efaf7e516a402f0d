// Simpson's rule from the trapezoid and midpoint rules: S = (T + 2M) / 3.
import { readFileSync } from "node:fs";

const functions = { sin: Math.sin, gauss: (x) => Math.exp(-x * x), reciprocal: (x) => 1 / x };

function integrate(job) {
  const f = functions[job.function];
  const panels = job.intervals / 2;
  const width = (job.to - job.from) / panels;
  let trapezoid = 0;
  let midpoint = 0;
  for (let panel = 0; panel < panels; panel++) {
    const left = job.from + panel * width;
    trapezoid += (width * (f(left) + f(left + width))) / 2;
    midpoint += width * f(left + width / 2);
  }
  return { id: job.id, points: 2 * panels + 1, value: (trapezoid + 2 * midpoint) / 3 };
}

const protocol = JSON.parse(readFileSync(process.env.VECRUN_INPUT_PROTOCOL, "utf8"));
const implementation = { name: "simpson.mjs", version: "1.0", revision: "1" };
console.log(JSON.stringify({ implementation, integrals: protocol.integrals.map(integrate) }));
