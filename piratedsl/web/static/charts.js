// Draws each figure in the page's colours, and again when they turn light or dark.
"use strict";

function theme() {
  const style = getComputedStyle(document.documentElement);
  const [ink, line, accent, warm] = ["ink", "line", "accent", "warm"].map((name) => style.getPropertyValue(`--${name}`).trim());
  const axis = { automargin: true, zeroline: false, gridcolor: line, zerolinecolor: ink };
  return {
    data: { bar: [{ error_x: { color: ink }, error_y: { color: ink } }] },
    layout: {
      font: { family: "system-ui, sans-serif", size: 13, color: ink },
      margin: { t: 20, r: 20, b: 50, l: 50 },
      colorway: [accent, warm, "#5b8c5a", "#a8476b", "#6b5ca5", "#8a7a66"],
      paper_bgcolor: style.getPropertyValue("--paper").trim(),
      plot_bgcolor: "transparent",
      xaxis: axis,
      yaxis: axis,
    },
  };
}

function draw() {
  for (const figure of document.querySelectorAll("script.figure")) {
    const { data, layout } = JSON.parse(figure.textContent);
    Plotly.react(figure.previousElementSibling, data, { template: theme(), ...layout }, { responsive: true, displayModeBar: false });
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
draw();
