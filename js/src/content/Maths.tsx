import { useLayoutEffect, useRef } from "react";
import { assetUrls, loadStyle } from "../client/assets";
import css from "./paddockContent.module.css";
import { useOnDemand } from "./useOnDemand";

async function loadKatex() {
  const style = assetUrls().then((urlOf) => loadStyle(urlOf("mathStyle")));
  const [katex] = await Promise.all([import("katex"), style]);
  return katex.default;
}

// Without `trust`, a formula can hold no link or image. `maxSize` keeps it inside the panel.
const SAFELY = { trust: false, throwOnError: false, strict: false, maxSize: 20 };

export function Maths({ source, display = false }: { source: string; display?: boolean }) {
  const katex = useOnDemand(loadKatex);
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.textContent = source;
    try {
      katex?.render(source, element.current, { ...SAFELY, displayMode: display });
    } catch {
      element.current.textContent = source;
    }
  }, [katex, source, display]);
  return <span ref={element} className={display ? css.displayMaths : undefined} />;
}
