// Draws each element's `data-chart`, as charts.py writes it, with Chart.js.
"use strict";

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.color = "#5d6778";
Chart.defaults.borderColor = "#eceef3";
Chart.defaults.animation = false;

function drawChart(element) {
  const spec = JSON.parse(element.dataset.chart);
  const canvas = element.querySelector("canvas");
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: value < 100 ? 3 : 21 });
  const height = (value) => (spec.percent ? `${number(100 * value)}%` : number(value));
  const axis = (title, write, more) => ({
    type: spec.log ? "logarithmic" : "linear",
    title: { display: Boolean(title), text: title },
    ticks: { callback: write, maxTicksLimit: 8, maxRotation: 0 },
    afterBuildTicks(scale) {
      if (!spec.log) return;
      const leading = scale.max / scale.min > 200 ? /^1e/ : /^[125]e/;
      const isRound = ({ value }) => leading.test(Number(value.toPrecision(6)).toExponential());
      if (scale.ticks.filter(isRound).length > 1) scale.ticks = scale.ticks.filter(isRound);
    },
    ...more,
  });
  const datasets = Object.entries(spec.series).map(([label, points], index) => ({
    label,
    data: points.map(([x, y]) => ({ x, y })),
    borderColor: index ? "#f0a58c" : "#3569d6",
    backgroundColor: index ? "#f0a58c" : "#3569d6",
    borderWidth: spec.bars ? 0 : 2 - index / 2,
    maxBarThickness: 48,
    showLine: !spec.log,
    stepped: spec.steps,
    pointRadius: spec.log || points.length < 3 ? 2.2 : 0,
    clip: false,
  }));
  const x = spec.bars
    ? { type: "category", grid: { display: false }, ticks: { maxRotation: 0 } }
    : axis(spec.x, number, spec.log ? {} : { min: 0, bounds: "data" });
  const y = axis(spec.y, height, spec.log ? { max: 1 } : { min: 0 });
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: spec.bars ? "bar" : "line",
    data: { datasets },
    options: {
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: { x, y },
      plugins: {
        legend: { display: datasets.length > 1, labels: { boxWidth: 14, boxHeight: 2 } },
        tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${height(item.parsed.y)}` } },
      },
    },
  });
}

document.querySelectorAll("[data-chart]").forEach(drawChart);
