// Each chart's element holds a picture or a summary, which stays if the chart cannot be drawn.
for (const holder of document.querySelectorAll(".report-plotly")) {
  const chart = holder.appendChild(document.createElement("div"));
  const figure = JSON.parse(holder.dataset.figure);
  const config = { responsive: true, displayModeBar: false };
  Plotly.newPlot(chart, { ...figure, config }).then(
    () => {
      holder.replaceChildren(chart);
      matchMedia("print").addEventListener("change", () =>
        Plotly.relayout(chart, { width: Math.min(holder.clientWidth, figure.layout.width ?? 1e4) }),
      );
    },
    () => chart.remove(),
  );
}
