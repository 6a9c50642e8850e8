import type { Construct, State } from "micromark-util-types";
import { BACKSLASH, isLineEnd, isOneOf } from "./codes";
import { delimiter } from "./delimiter";

/**
 * A formula in a line of text, between LaTeX's `\(` and `\)` or the like. Markdown also writes plain
 * brackets that way, so the formula must have one of the `signs`.
 */
export function bracketed(opening: string, closing: string, signs: RegExp): Construct {
  const opener = delimiter(opening, "mathTextSequence");
  const closer = delimiter(closing, "mathTextSequence");
  return {
    name: "bracketedMaths",
    tokenize(effects, ok, nok) {
      let hasSign = false;
      const open: State = (code) => {
        effects.enter("mathText");
        return effects.attempt(opener, between, nok)(code);
      };
      const between: State = (code) => {
        if (code === null) return nok(code);
        if (!isLineEnd(code)) return effects.attempt(closer, close, unlessReopened)(code);
        effects.enter("lineEnding");
        effects.consume(code);
        effects.exit("lineEnding");
        return between;
      };
      // Giving up here keeps a text with many unclosed brackets from being read many times.
      const unlessReopened: State = (code) => effects.check(opener, nok, beginData)(code);
      const beginData: State = (code) => {
        effects.enter("mathTextData");
        hasSign ||= isOneOf(signs, code);
        effects.consume(code);
        return code === BACKSLASH ? escaped : data;
      };
      const escaped: State = (code) => {
        if (code !== BACKSLASH) return data(code);
        effects.consume(code);
        return data;
      };
      const data: State = (code) => {
        if (isLineEnd(code) || code === BACKSLASH) {
          effects.exit("mathTextData");
          return between(code);
        }
        hasSign ||= isOneOf(signs, code);
        effects.consume(code);
        return data;
      };
      const close: State = (code) => {
        effects.exit("mathText");
        return hasSign ? ok(code) : nok(code);
      };
      return open;
    },
  };
}
