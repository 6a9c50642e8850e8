import type { Construct, State, TokenType } from "micromark-util-types";

/** Matches exactly this text, as one token. */
export function delimiter(text: string, type: TokenType): Construct {
  return {
    partial: true,
    tokenize(effects, ok, nok) {
      let matched = 0;
      const next: State = (code) => {
        if (code !== text.charCodeAt(matched)) return nok(code);
        if (matched === 0) effects.enter(type);
        effects.consume(code);
        matched += 1;
        if (matched < text.length) return next;
        effects.exit(type);
        return ok;
      };
      return next;
    },
  };
}
