// Keeps the overview current, by asking for it again and taking over the parts that differ.
"use strict";

(() => {
  const EVERY_MS = 1500;
  const shown = new Map([...document.querySelectorAll("[data-live]")].map((it) => [it.id, it.innerHTML]));

  function takeOver(part) {
    const old = document.getElementById(part.id);
    const isInUse = old.matches(":active") || old.querySelector(":focus-visible, button:hover");
    if (isInUse || shown.get(part.id) === part.innerHTML) return;
    shown.set(part.id, part.innerHTML);
    const [oldChart, chart] = [old, part].map((it) => it.querySelector("[data-chart]"));
    if (oldChart && chart) oldChart.dataset.chart = chart.dataset.chart;
    else old.replaceWith(part);
    if (chart) drawChart(oldChart ?? chart);
  }

  async function refresh() {
    if (!document.hidden) {
      try {
        const response = await fetch(location.href);
        if (!response.ok) throw new Error(response.statusText);
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        page.querySelectorAll("[data-live]").forEach(takeOver);
      } catch {
        shown.delete("progress");
        document.getElementById("state").textContent = "The workbench does not answer.";
        return setTimeout(refresh, 4 * EVERY_MS);
      }
    }
    setTimeout(refresh, EVERY_MS);
  }

  setTimeout(refresh, EVERY_MS);
})();
