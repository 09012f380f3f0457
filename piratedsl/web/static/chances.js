// Charts each player's chance to win through a game, or a lone player's expected result.
"use strict";

function chanceChart(svg, legend, { names, moments, review }, onPick) {
  const { points, mistakes, is_share: isShare } = review;
  const [LEFT, RIGHT, TOP, BOTTOM] = [40, 12, 12, 22];
  const all = points.flatMap(([, values]) => values);
  const low = isShare ? 0 : Math.floor(all.reduce((a, b) => Math.min(a, b)));
  const high = isShare ? 1 : low + 4 * Math.ceil((all.reduce((a, b) => Math.max(a, b)) - low) / 4 || 1);
  const figure = (value, digits) => (isShare ? `${(100 * value).toFixed(0)}%` : value.toFixed(digits));
  const valuesAt = (moment) => (points.findLast(([at]) => at <= moment) ?? points[0])[1];
  let current = 0;

  function shape(tag, attributes, ...children) {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function draw() {
    const { width, height } = svg.getBoundingClientRect();
    const across = (width - LEFT - RIGHT) / Math.max(moments.length - 1, 1);
    const x = (moment) => LEFT + moment * across;
    const y = (value) => TOP + ((high - value) / (high - low)) * (height - TOP - BOTTOM);
    const levels = [0, 1, 2, 3, 4].map((quarter) => low + (quarter * (high - low)) / 4);
    const rounds = moments.flatMap(({ kind, round }, at) => (kind === "round" ? [[at, round]] : []));
    const stride = Math.ceil((rounds.length * 30) / width);
    const line = (seat) => `M${x(0)} ${y(points[0][1][seat])}` + points.map(([at, values]) => `H${x(Math.max(at - 1, 0))}L${x(at)} ${y(values[seat])}`).join("");
    svg.replaceChildren(
      ...levels.flatMap((value) => [
        shape("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) }),
        shape("text", { class: "figure", x: LEFT - 6, y: y(value) + 4 }, figure(value, 0)),
      ]),
      shape("text", { x: 0, y: height - 5 }, "round"),
      ...rounds.filter((_, at) => at % stride === 0).map(([at, round]) => shape("text", { x: x(at), y: height - 5 }, round)),
      ...names.map((_, seat) => shape("path", { class: `chance seat${seat % 8}`, d: line(seat) })),
      shape("line", { class: "now", x1: x(current), x2: x(current), y1: TOP, y2: height - BOTTOM }),
      ...mistakes.flatMap(({ moment, seat }, rank) => [
        shape("circle", { cx: x(moment), cy: y(valuesAt(moment)[seat]), r: 8 }),
        shape("text", { class: "rank centred", x: x(moment), y: y(valuesAt(moment)[seat]) + 4 }, rank + 1),
      ]),
    );
    svg.onclick = (event) => onPick(Math.round((event.clientX - svg.getBoundingClientRect().left - LEFT) / across));
    legend.replaceChildren(...names.map((name, seat) => Board.element("span", "",
      shape("svg", {}, shape("path", { class: `chance seat${seat % 8}`, d: "M0 5H32" })),
      Board.element("bdi", "", name), " ", Board.element("strong", "", figure(valuesAt(current)[seat], 1)))));
  }

  addEventListener("resize", draw);
  return {
    mark(moment) {
      current = moment;
      draw();
    },
  };
}
