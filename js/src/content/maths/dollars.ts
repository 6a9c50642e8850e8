import type { Code, Construct, State, Tokenizer } from "micromark-util-types";
import { BACKSLASH, BACKTICK, DOLLAR, isLineEnd, isOneOf, isSpace } from "./codes";

/**
 * `$x$` is maths by Pandoc's rule, which leaves prices alone: no space just inside either dollar,
 * and no digit after the second. The shell's `$HOME/$USER` and `$dir/$name` are left alone too.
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
    if (isLineEnd(code) || code === BACKTICK) return nok(code);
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
    const beginsAnother = isOneOf(/[/:,._=-]/, previous) ? /[\w{]/ : /[0-9A-Z{]/;
    return (next) => (isOneOf(beginsAnother, next) ? nok(next) : ok(next));
  };
  return open;
};

export const singleDollars: Construct = {
  name: "singleDollars",
  tokenize,
  previous(code) {
    return code !== DOLLAR || this.events.at(-1)?.[1].type === "characterEscape";
  },
};
