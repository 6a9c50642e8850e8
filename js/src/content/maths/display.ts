import type { Construct, State } from "micromark-util-types";
import { BACKSLASH, DOLLAR, isLineEnd, isSpace } from "./codes";
import { delimiter } from "./delimiter";

/**
 * A formula that begins a line, between `$$` and `$$` or the like. Unlike in remark-math, it may
 * share its first and last lines with those delimiters, as models often write it.
 */
export function display(opening: string, closing: string): Construct {
  const opener = delimiter(opening, "mathFlowFence");
  const closer = delimiter(closing, "mathFlowFence");
  return {
    name: "displayMaths",
    concrete: true,
    tokenize(effects, ok, nok) {
      let isFirstLine = true;
      // Such an opening may be prose, so that a missing end must not swallow the rest of the reply.
      let endsAtBlankLine = false;
      const open: State = (code) => {
        effects.enter("mathFlow");
        return effects.attempt(opener, opened, nok)(code);
      };
      const opened: State = (code) => (code === DOLLAR ? nok(code) : between(code));
      const between: State = (code) => {
        if (!isLineEnd(code)) return effects.attempt(closer, closed, beginValue)(code);
        // To interrupt a paragraph, micromark asks about only one line.
        if (this.interrupt) return ok(code);
        isFirstLine = false;
        return effects.attempt(nextLine(endsAtBlankLine), between, end)(code);
      };
      const beginValue: State = (code) => {
        effects.enter("mathFlowValue");
        endsAtBlankLine ||= isFirstLine && !isSpace(code);
        effects.consume(code);
        return code === BACKSLASH ? escaped : value;
      };
      const escaped: State = (code) => {
        if (code !== BACKSLASH && code !== DOLLAR) return value(code);
        effects.consume(code);
        return value;
      };
      const value: State = (code) => {
        if (isLineEnd(code) || code === BACKSLASH || code === DOLLAR) {
          effects.exit("mathFlowValue");
          return between(code);
        }
        endsAtBlankLine ||= isFirstLine && !isSpace(code);
        effects.consume(code);
        return value;
      };
      const end: State = (code) => {
        effects.exit("mathFlow");
        return ok(code);
      };
      const closed: State = (code) => {
        effects.exit("mathFlow");
        // With text after it, a formula of one line is part of a sentence.
        return effects.attempt(blankRest, ok, isFirstLine ? nok : beginProse)(code);
      };
      const beginProse: State = (code) => {
        effects.enter("content");
        effects.enter("paragraph");
        effects.enter("chunkText", { contentType: "text" });
        return prose(code);
      };
      const prose: State = (code) => {
        if (isLineEnd(code)) {
          effects.exit("chunkText");
          effects.exit("paragraph");
          effects.exit("content");
          return ok(code);
        }
        effects.consume(code);
        return prose;
      };
      return open;
    },
  };
}

/** Matches if the line has nothing more but spaces. */
const blankRest: Construct = {
  partial: true,
  tokenize(effects, ok, nok) {
    const space: State = (code) => {
      if (isLineEnd(code)) return ok(code);
      if (!isSpace(code)) return nok(code);
      effects.enter("whitespace");
      effects.consume(code);
      effects.exit("whitespace");
      return space;
    };
    return space;
  },
};

/** Matches the end of a line, if the next one is in the same list item or quotation. */
function nextLine(mustHaveText: boolean): Construct {
  return {
    partial: true,
    tokenize(effects, ok, nok) {
      const lineStart: State = (code) => {
        if (this.parser.lazy[this.now().line]) return nok(code);
        return mustHaveText ? effects.check(blankRest, nok, ok)(code) : ok(code);
      };
      return (code) => {
        if (code === null) return nok(code);
        effects.enter("lineEnding");
        effects.consume(code);
        effects.exit("lineEnding");
        return lineStart;
      };
    },
  };
}
