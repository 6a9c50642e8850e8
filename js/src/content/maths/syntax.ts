import type { Processor } from "unified";
import { bracketed } from "./brackets";
import { BACKSLASH, DOLLAR } from "./codes";
import { display } from "./display";
import { singleDollars } from "./dollars";

// These are the tokens that remark-math turns into nodes.
declare module "micromark-util-types" {
  interface TokenTypeMap {
    mathFlow: "mathFlow";
    mathFlowFence: "mathFlowFence";
    mathFlowValue: "mathFlowValue";
    mathText: "mathText";
    mathTextData: "mathTextData";
    mathTextSequence: "mathTextSequence";
  }
}

/** Finds maths as models write it. Use it with remark-math, with that one's single dollars off. */
export function remarkMathsSyntax(this: Processor): void {
  const data = this.data();
  data.micromarkExtensions ??= [];
  data.micromarkExtensions.push({
    disable: { null: ["mathFlow"] },
    flow: { [DOLLAR]: display("$$", "$$"), [BACKSLASH]: display("\\[", "\\]") },
    text: {
      [DOLLAR]: singleDollars,
      [BACKSLASH]: [bracketed("\\(", "\\)", /\S/), bracketed("\\[", "\\]", /[\\^=+]/)],
    },
  });
}
