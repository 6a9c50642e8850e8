import { MessageLoop } from "@lumino/messaging";
import { type SplitLayout, SplitPanel, type Widget } from "@lumino/widgets";
import { browserStorage } from "../client/storage";

const WIDTH_KEY = "sidebar-width";
const FIRST_PIXELS = 380;
// The most of the window that it takes unasked, and that a width from a larger window may take.
const FIRST_SHARE = 0.4;
const REMEMBERED_SHARE = 0.7;

/**
 * Sets the sidebar's width when it is first shown in this page, and remembers where the user drags
 * it. Lab forgets the width of a side that is closed at a reload, and Notebook 7 of any side.
 */
export function keepWidth(sidebar: Widget, restored: Promise<unknown>): void {
  const shown = new ResizeObserver(() => {
    if (!sidebar.isVisible || sidebar.node.offsetWidth === 0) return;
    shown.disconnect();
    let side = sidebar;
    while (side.parent && !(side.parent instanceof SplitPanel)) side = side.parent;
    const split = side.parent;
    if (!(split instanceof SplitPanel) || split.orientation !== "horizontal") return;
    split.handleMoved.connect(() => {
      if (sidebar.isVisible) browserStorage.set(WIDTH_KEY, side.node.offsetWidth);
    });
    // Resizing inside the observer's callback would be reported as an error.
    setTimeout(() => resize(split, side));
  });
  void restored.then(() => shown.observe(sidebar.node));
}

function resize(split: SplitPanel, side: Widget): void {
  MessageLoop.flush();
  const room = split.node.offsetWidth;
  const width = side.node.offsetWidth;
  const remembered = browserStorage.get<number>(WIDTH_KEY);
  const wanted = remembered
    ? Math.min(remembered, room * REMEMBERED_SHARE)
    : Math.max(width, Math.min(FIRST_PIXELS, room * FIRST_SHARE));
  const place = split.widgets.indexOf(side);
  const index = Math.max(0, place - 1);
  const distance = place === 0 ? wanted - width : width - wanted;
  const handle = split.handles[index];
  if (handle) (split.layout as SplitLayout).moveHandle(index, handle.offsetLeft + distance);
}
