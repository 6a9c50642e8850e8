import type { Code, State, Tokenizer } from "micromark-util-types";
import type { Processor } from "unified";

declare module "micromark-util-types" {
  interface TokenTypeMap {
    mathText: "mathText";
    mathTextData: "mathTextData";
    mathTextSequence: "mathTextSequence";
  }
}

const DOLLAR = 36;
const BACKSLASH = 92;
const BACKTICK = 96;

// Micromark gives tabs and line ends negative codes, and the end of the text null.
const isSpace = (code: Code) => code === null || code < 0 || code === 32;
const isDigit = (code: Code) => code !== null && code >= 48 && code <= 57;

/**
 * `$x$` is maths by Pandoc's rule, which leaves prices alone: no space just inside either dollar,
 * and no digit after the second. The tokens are those that remark-math turns into nodes.
 */
const tokenize: Tokenizer = (effects, ok, nok) => {
  let previous: Code = null;
  const sequence = (code: Code) => {
    effects.enter("mathTextSequence");
    effects.consume(code);
    effects.exit("mathTextSequence");
  };
  const open: State = (code) => {
    effects.enter("mathText");
    sequence(code);
    return first;
  };
  const first: State = (code) => {
    if (isSpace(code) || code === DOLLAR) return nok(code);
    effects.enter("mathTextData");
    return inside(code);
  };
  const inside: State = (code) => {
    if (code === null || code < -2 || code === BACKTICK) return nok(code);
    if (code === DOLLAR && previous !== BACKSLASH) return close(code);
    previous = code;
    effects.consume(code);
    return inside;
  };
  const close: State = (code) => {
    if (isSpace(previous)) return nok(code);
    effects.exit("mathTextData");
    sequence(code);
    effects.exit("mathText");
    return (next) => (isDigit(next) ? nok(next) : ok(next));
  };
  return open;
};

/** For use with remark-math, whose own single dollars must be turned off. */
export function remarkDollarMath(this: Processor): void {
  const data = this.data();
  data.micromarkExtensions ??= [];
  data.micromarkExtensions.push({ text: { [DOLLAR]: { name: "dollarMath", tokenize } } });
}
