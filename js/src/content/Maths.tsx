import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import { assetUrls, loadStyle } from "../client/assets";
import { moduleQuery } from "./moduleQuery";
import css from "./paddockContent.module.css";

async function loadKatex() {
  const style = assetUrls().then((urlOf) => loadStyle(urlOf("mathStyle")));
  const [katex] = await Promise.all([import("katex"), style]);
  return katex.default;
}

// With `trust` off, a formula cannot contain links or images. `maxSize` keeps it in the panel.
const SAFE_OPTIONS = { trust: false, throwOnError: false, strict: false, maxSize: 20 };

export function Maths({ source, display = false }: { source: string; display?: boolean }) {
  const { data: katex } = useQuery(moduleQuery("katex", loadKatex));
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    element.current.textContent = source;
    try {
      katex?.render(source, element.current, { ...SAFE_OPTIONS, displayMode: display });
    } catch {
      element.current.textContent = source;
    }
  }, [katex, source, display]);
  return <span ref={element} className={display ? css.displayMaths : undefined} />;
}
