// Runs in the page: when keys were pressed, when words were drawn, long tasks and socket bytes.
const probe = { watch: [], seen: {}, keyTimes: [], longTasks: 0, socketBytes: 0 };
window.probe = probe;

probe.painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Enter") probe.enter = performance.timeOrigin + event.timeStamp;
    else probe.painted().then(() => probe.keyTimes.push(performance.now() - event.timeStamp));
  },
  true,
);

new PerformanceObserver((list) => {
  for (const task of list.getEntries()) probe.longTasks += task.duration;
}).observe({ entryTypes: ["longtask"] });

new MutationObserver((records) => {
  const now = performance.timeOrigin + performance.now();
  const nodes = records.flatMap((record) =>
    record.type === "characterData" ? [record.target] : [...record.addedNodes],
  );
  for (const word of probe.watch) {
    if (nodes.some((node) => node.textContent.includes(word))) probe.seen[word] ??= now;
  }
}).observe(document, { childList: true, subtree: true, characterData: true });

window.WebSocket = class extends WebSocket {
  constructor(...args) {
    super(...args);
    this.addEventListener("message", ({ data }) => {
      probe.socketBytes += new Blob([data]).size;
    });
  }
};

performance.setResourceTimingBufferSize(5000);
