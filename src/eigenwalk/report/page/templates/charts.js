"use strict";

// Charts stay on white in dark mode, as the figures do.
const INK = "#1c2128";
const byId = (id) => document.getElementById(id);
const tip = byId("tip");

// Children that are strings become text, so that no name is ever read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function dot(color) {
  return element("i", { style: `background: ${color}` });
}

function makeChart(box) {
  const chart = echarts.init(box);
  new ResizeObserver(() => chart.resize()).observe(box);
  box.addEventListener("mouseleave", () => showTip());
  return chart;
}

// Without text, it hides the tip. The position is in pixels within the chart.
function showTip(text, chart, x, y) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const box = chart.getDom().getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.translate = `${Math.min(box.left + x + 12, room)}px ${box.top + y - tip.offsetHeight - 8}px`;
}
addEventListener("scroll", () => showTip());

function costOption({ metric, points }, cost, axis) {
  const axisStyle = { nameLocation: "middle", axisLine: { onZero: false }, axisLabel: { hideOverlap: true } };
  const marks = points.map((point) => ({
    name: point.name,
    value: [point[cost], point.score],
    tip: `${point.name}\n${point.text}\n${point.seconds} s, ${point.memory} MB`,
    itemStyle: { color: point.isLeader ? point.color : "#fff", borderColor: point.color, borderWidth: 2, opacity: 1 },
  }));
  return {
    animation: false,
    grid: { left: 56, right: 44, top: 28, bottom: 46 },
    xAxis: { ...axisStyle, ...axis, nameGap: 28 },
    yAxis: { ...axisStyle, name: metric, nameGap: 40, scale: true, splitNumber: 4 },
    series: {
      type: "scatter",
      data: marks,
      symbolSize: 10,
      clip: false,
      label: { show: true, position: "top", color: INK, formatter: ({ name }) => name },
      labelLayout: { hideOverlap: true },
    },
  };
}

function showCosts(choice) {
  const races = JSON.parse(byId("cost-data").textContent);
  const [seconds, memory] = [...document.querySelectorAll(".cost-charts .chart")].map(makeChart);
  function draw() {
    const race = races[choice.selectedIndex];
    seconds.setOption(costOption(race, "seconds", { type: "log", name: "CPU seconds" }), true);
    memory.setOption(costOption(race, "memory", { name: "Peak MB", minInterval: 1 }), true);
    byId("cost-legend").replaceChildren(...race.points.map(({ color, name }) => element("span", {}, dot(color), name)));
  }
  for (const chart of [seconds, memory]) {
    chart.on("mousemove", ({ data, event }) => showTip(data.tip, chart, event.offsetX, event.offsetY));
    chart.on("mouseout", () => showTip());
  }
  choice.addEventListener("change", draw);
  draw();
}

document.querySelectorAll("#cost-choice").forEach(showCosts);
