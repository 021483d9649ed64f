"use strict";

// A node is its place in the columns that explorer.py writes.
const EXTENT = 50000;
const LIMITS = { min: -0.05 * EXTENT, max: 1.05 * EXTENT };
const SMALLEST_SPAN = 0.02; // In percent of an axis, as ECharts counts.
const MOST_NAMED = 60;
const MOST_MATCHES = 12;
const MOST_IN_LEGEND = 200;
const REACH = 14; // How near a pointer must be to a node, in pixels.
const GREY = "#9aa1a9";
const FAINT = "#d9dde2";
// The first nine are Paul Tol's muted colours, as in the figures.
const COLORS = `#332288 #CC6677 #44AA99 #DDCC77 #117733 #88CCEE #882255 #999933 #AA4499 #EE7733
  #0077BB #CC3311 #66CC44 #8C564B #FFAABB #444444 #B39DDB #006D77 #FFB000 #EE3377`.split(/\s+/);

class Nodes {
  constructor(columns) {
    Object.assign(this, columns);
    this.all = [...this.x.keys()];
    this.drawn = this.all.filter((node) => this.x[node] !== null);
  }

  name(node) {
    return this.side?.[node] ? `${this.ids[node]} (${this.side[node]})` : this.ids[node];
  }

  position(node) {
    return [this.x[node], this.y[node]];
  }

  isDrawn(node) {
    return Number.isFinite(this.x[node]);
  }

  // The ways to colour the map. Each gives the groups that a node is in.
  colorings() {
    const predicted = this.lists?.labels?.items;
    const ranked = this.lists?.candidates?.items;
    const withPredicted = (node) => [...this.labels[node], ...predicted[node].map(([label]) => label)];
    const found = {
      Label: this.labels && ((node) => this.labels[node]),
      "Label, known or predicted": predicted?.some((each) => each.length) && withPredicted,
      Cluster: this.cluster && ((node) => (this.cluster[node] < 0 ? [] : [String(this.cluster[node])])),
      Candidate: ranked && ((node) => (ranked[node].length ? ["candidate"] : [])),
      Side: this.side && ((node) => [this.side[node]]),
      Nothing: () => ["all nodes"],
    };
    return new Map(Object.entries(found).filter(([, groupsOf]) => groupsOf));
  }

  // The nodes with this very id, of which two sides can have two, and else those whose id holds the text,
  // in any case and with any spaces.
  find(text) {
    const plain = (name) => name.toLowerCase().replace(/[\s_-]/g, "");
    const part = plain(text);
    const exact = this.all.filter((node) => [text, text.trim()].includes(this.ids[node]));
    if (exact.length || !part) return exact;
    const found = this.all.filter((node) => plain(this.name(node)).includes(part));
    const whole = found.filter((node) => plain(this.name(node)) === part);
    return whole.length ? whole : found.sort((one, other) => this.ids[one].length - this.ids[other].length);
  }
}

// Draws the nodes, and moves over them.
class NodeMap {
  constructor(box) {
    this.chart = makeChart(box);
    this.chart.on("datazoom", () => {
      showTip();
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.settle(), 120);
    });
  }

  // `layers` have a colour and nodes each, and later ones are drawn on top. Other nodes than before start a new view.
  draw(nodes, layers) {
    const view = nodes === this.nodes ? this.readWindow() : [[0, 100], [0, 100]];
    if (nodes !== this.nodes) this.marks = [];
    Object.assign(this, { nodes, layers, size: null });
    const zoom = ([start, end]) => ({ type: "inside", filterMode: "none", minSpan: SMALLEST_SPAN, throttle: 0, start, end });
    const scatter = { type: "scatter", silent: true, progressive: 0, large: true, largeThreshold: 1 };
    const series = layers.map(({ color, members }, at) => ({
      ...scatter,
      id: at,
      itemStyle: { color, opacity: 0.85 },
      data: members.map((node) => nodes.position(node)),
    }));
    this.chart.setOption(
      {
        animation: false,
        grid: { left: 0, right: 0, top: 0, bottom: 0, outerBoundsMode: "none" },
        xAxis: { ...LIMITS, show: false },
        yAxis: { ...LIMITS, show: false },
        dataZoom: [{ ...zoom(view[0]), xAxisIndex: 0 }, { ...zoom(view[1]), yAxisIndex: 0 }],
        series: [...series, { id: "marks", type: "scatter", silent: true, z: 3, labelLayout: { hideOverlap: true } }],
      },
      { notMerge: true },
    );
    this.settle();
  }

  // The nodes that stand out, the chosen one first: each with its `node`, and ECharts' style for it.
  mark(marks) {
    this.marks = marks.filter(({ node }) => this.nodes.isDrawn(node));
    this.settle();
  }

  // Once the view is still, dots grow as far as there is room, and a few get their names.
  settle() {
    const { nodes } = this;
    const [[left, top], [right, bottom]] = this.corners();
    const isInView = (node) => nodes.x[node] >= left && nodes.x[node] <= right && nodes.y[node] >= bottom && nodes.y[node] <= top;
    const inView = nodes.drawn.filter(isInView);
    const room = Math.sqrt((this.chart.getWidth() * this.chart.getHeight()) / inView.length);
    // Below 4 pixels, ECharts draws squares, which is what keeps 20,000 nodes smooth.
    const size = inView.length > 4000 || room < 9 ? 3 : room < 25 ? 6 : 10;
    const { marks } = this;
    const unmarked = inView.length <= MOST_NAMED && nodes.ids ? inView.filter((node) => !marks.some((each) => each.node === node)) : [];
    const named = [...marks, ...unmarked.map((node) => ({ node, symbolSize: size, itemStyle: { color: "transparent" } }))];
    const label = { show: true, position: "top", distance: 2, color: INK, textBorderColor: "#fff", textBorderWidth: 3, width: 140, overflow: "truncate" };
    const overlay = {
      id: "marks",
      data: named.map((mark) => ({ ...mark, name: nodes.ids[mark.node], value: nodes.position(mark.node) })),
      label: { ...label, formatter: ({ name }) => name },
    };
    const resized = size === this.size ? [] : this.layers.map((_, id) => ({ id, symbolSize: size }));
    this.size = size;
    this.chart.setOption({ series: [...resized, overlay] });
  }

  // The positions at the top left and the bottom right of the view.
  corners() {
    return [[0, 0], [this.chart.getWidth(), this.chart.getHeight()]].map((pixel) => this.chart.convertFromPixel("grid", pixel));
  }

  // The first and the last percent that is in view, on each axis.
  readWindow() {
    const [[left, top], [right, bottom]] = this.corners();
    return [[left, right].map(percentOf), [bottom, top].map(percentOf)];
  }

  // The middle and the span are in percent. The view stays on the map.
  look(middle, span) {
    span = Math.min(100, Math.max(SMALLEST_SPAN, span));
    const batch = middle.map((at, dataZoomIndex) => {
      const start = Math.min(100 - span, Math.max(0, at - span / 2));
      return { dataZoomIndex, start, end: start + span };
    });
    this.chart.dispatchAction({ type: "dataZoom", batch });
  }

  // Returns whether the key has a meaning.
  press(key) {
    const moves = {
      ArrowLeft: [-1, 0, 1], ArrowRight: [1, 0, 1], ArrowDown: [0, -1, 1], ArrowUp: [0, 1, 1],
      "+": [0, 0, 1 / 1.5], "=": [0, 0, 1 / 1.5], "-": [0, 0, 1.5], 0: [0, 0, 100 / SMALLEST_SPAN],
    };
    if (!(key in moves)) return false;
    const [right, up, factor] = moves[key];
    const view = this.readWindow();
    const span = view[0][1] - view[0][0];
    // A zoom keeps the chosen node where it is, if it is in view.
    const middle = view.map(([start, end]) => (start + end) / 2);
    const chosen = this.marks.length ? this.nodes.position(this.marks[0].node).map(percentOf) : middle;
    const fixed = chosen.every((at, axis) => Math.abs(at - middle[axis]) < span / 2) ? chosen : middle;
    const step = [right, up].map((sign) => (sign * span) / 8);
    this.look(fixed.map((at, axis) => at + (middle[axis] - at) * factor + step[axis]), span * factor);
    return true;
  }

  // Shows a node with the nearer half of the others.
  goTo(node, others) {
    const middle = this.nodes.position(node).map(percentOf);
    const distance = (other) => Math.max(...this.nodes.position(other).map((at, axis) => Math.abs(percentOf(at) - middle[axis])));
    const distances = others.filter((other) => this.nodes.isDrawn(other)).map(distance).sort((one, other) => one - other);
    // Groups are tight, so the window is sized by the nodes around this one, and not by their mean density.
    const nearby = Float64Array.from(this.nodes.drawn, distance).sort();
    const crowd = Math.max(0.5, 2 * nearby[Math.min(MOST_NAMED >> 1, nearby.length - 1)]);
    this.look(middle, Math.max(crowd, 3 * (distances[distances.length >> 1] ?? 0)));
  }

  // The drawn node that is nearest to a pixel. ECharts' own test needs a direct hit, which a finger cannot make.
  nearest(x, y, reach) {
    const [[left, top], [right, bottom]] = this.corners();
    const [across, down] = [this.chart.getWidth() / (right - left), this.chart.getHeight() / (top - bottom)];
    let found = null;
    for (const node of this.nodes.drawn) {
      const distance = Math.hypot((this.nodes.x[node] - left) * across - x, (top - this.nodes.y[node]) * down - y);
      if (distance < reach) [found, reach] = [node, distance];
    }
    return found;
  }
}

function percentOf(position) {
  return (100 * (position - LIMITS.min)) / (LIMITS.max - LIMITS.min);
}

// Ties the map to the menus, the legend, the search and the card of the chosen node.
class Explorer {
  constructor() {
    const box = byId("map");
    this.map = new NodeMap(box);
    byId("graph-choice").addEventListener("change", () => this.open());
    byId("color-choice").addEventListener("change", () => this.color());
    for (const button of document.querySelectorAll(".zoom button")) button.onclick = () => this.map.press(button.dataset.key);
    box.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Enter") this.choose(this.map.nearest(box.clientWidth / 2, box.clientHeight / 2, Infinity));
      else if (this.map.press(event.key)) event.preventDefault();
    });
    const surface = this.map.chart.getZr();
    surface.on("mousemove", ({ offsetX, offsetY, event }) => {
      const node = event.buttons || event.touches ? null : this.map.nearest(offsetX, offsetY, REACH);
      showTip(node !== null && this.describe(node), this.map.chart, offsetX, offsetY);
    });
    surface.on("click", ({ offsetX, offsetY }) => this.choose(this.map.nearest(offsetX, offsetY, REACH)));
    const search = byId("node-search");
    search?.addEventListener("input", ({ target }) => this.suggest(target.value));
    search?.addEventListener("submit", (event) => {
      event.preventDefault();
      this.search(search.elements[0].value);
    });
  }

  async open() {
    const option = byId("graph-choice").selectedOptions[0];
    byId("nodes").ariaBusy = true;
    const columns = await unpack(option.dataset.nodes).json();
    if (!option.selected) return; // Another graph was chosen in the meantime.
    this.nodes = new Nodes(columns);
    byId("map-caption").textContent = option.dataset.caption;
    const choice = byId("color-choice");
    const before = choice.value === "Nothing" ? "" : choice.value;
    choice.replaceChildren(...[...this.nodes.colorings().keys()].map((name) => new Option(name, name, false, name === before)));
    this.color();
    this.choose(null);
    byId("nodes").ariaBusy = false;
  }

  // The largest groups get the colours, and a node in several takes the smallest. With `alone`, all others fade.
  color(alone = null) {
    const groupsOf = this.nodes.colorings().get(byId("color-choice").value);
    const sizes = new Map();
    for (const group of this.nodes.drawn.flatMap(groupsOf)) sizes.set(group, (sizes.get(group) ?? 0) + 1);
    const groups = [...sizes.keys()].sort((one, other) => sizes.get(other) - sizes.get(one) || compareText(one, other));
    const colors = new Map(groups.slice(0, COLORS.length).map((group, at) => [group, COLORS[at]]));
    if (alone !== null && !colors.has(alone)) colors.set(alone, INK);
    const layers = new Map([FAINT, GREY, ...colors.values()].map((color) => [color, []]));
    for (const node of this.nodes.drawn) {
      const own = groupsOf(node).filter((group) => alone === null || group === alone);
      const smallest = own.filter((group) => colors.has(group)).sort((one, other) => sizes.get(one) - sizes.get(other))[0];
      layers.get(colors.get(smallest) ?? (own.length ? GREY : FAINT)).push(node);
    }
    this.map.draw(this.nodes, [...layers].filter(([, members]) => members.length).map(([color, members]) => ({ color, members })));

    const entries = groups.slice(0, MOST_IN_LEGEND).map((group, at) => {
      const onclick = () => {
        this.color(group === alone ? null : group);
        byId("legend").children[at].focus();
      };
      const size = element("small", {}, ` (${sizes.get(group).toLocaleString("en")})`);
      return element("button", { type: "button", ariaPressed: group === alone, onclick }, dot(colors.get(group) ?? GREY), group, size);
    });
    if (groups.length > MOST_IN_LEGEND) entries.push(element("span", {}, `and ${groups.length - MOST_IN_LEGEND} more`));
    if (alone === null && layers.get(FAINT).length) entries.push(element("span", {}, dot(FAINT), "none"));
    byId("legend").replaceChildren(...entries);
  }

  describe(node) {
    const { ids, labels, cluster } = this.nodes;
    const label = labels?.[node].length && `label ${labels[node].join(", ")}`;
    return [ids && this.nodes.name(node), label, cluster && `cluster ${cluster[node]}`].filter(Boolean).join("\n");
  }

  suggest(text) {
    const names = this.nodes.find(text).slice(0, MOST_MATCHES).map((node) => this.nodes.name(node));
    byId("node-names").replaceChildren(...names.map((name) => new Option(name, name)));
  }

  search(text) {
    const found = this.nodes.find(text);
    if (found.length === 1) return this.visit(found[0]);
    this.choose(null);
    if (!text.trim()) return;
    const where = this.nodes.isSample ? "in this page's sample. The answer files have every node." : "in this graph.";
    const said = found.length ? `${found.length.toLocaleString("en")} nodes match.` : `There is no “${text}” ${where}`;
    const links = found.slice(0, MOST_MATCHES).map((node) => element("li", {}, this.link(node)));
    byId("node-card").replaceChildren(element("p", {}, said), element("ul", {}, ...links));
  }

  listed(name, node) {
    return this.nodes.lists[name]?.items[node] ?? [];
  }

  visit(node) {
    this.choose(node);
    if (this.nodes.isDrawn(node)) this.map.goTo(node, this.listed("neighbors", node).map(([other]) => other));
  }

  // A list may name a node that is outside a sample, and of which the page knows only the id.
  link(node) {
    if (node >= this.nodes.all.length) return element("span", {}, this.nodes.ids[node]);
    const onclick = () => {
      this.visit(node);
      byId("node-card").firstChild.focus({ preventScroll: true });
    };
    return element("button", { type: "button", onclick }, this.nodes.name(node));
  }

  // Null chooses none.
  choose(node) {
    if (!this.nodes.ids) return;
    if (node === null) {
      const hub = this.nodes.drawn.reduce((one, other) => (this.nodes.degree[other] > this.nodes.degree[one] ? other : one));
      const hint = "Pick a node on the map, or find it by its id, to see its cluster, label, nearest neighbours and suggested links. ";
      byId("node-card").replaceChildren(element("p", {}, hint), element("p", {}, "Try the one with the most edges: ", this.link(hub)));
      return this.map.mark([]);
    }
    const ring = (borderColor, borderWidth) => ({ color: "transparent", borderColor, borderWidth, opacity: 1 });
    this.map.mark([
      { node, symbolSize: 22, itemStyle: ring("#d1001f", 3), label: { fontWeight: "bold", fontSize: 14 } },
      ...this.listed("neighbors", node).map(([node]) => ({ node, symbolSize: 13, itemStyle: ring(INK, 1.5) })),
      ...this.listed("links", node).map(([node]) => ({ node, symbol: "diamond", symbolSize: 19, itemStyle: ring("#0b62a4", 1.5) })),
    ]);
    const lists = [this.ranking(node, "neighbors", "○ Nearest neighbours", "not edges, but similar vectors: cosine"), this.ranking(node, "links", "◇ Suggested links", "score")];
    const heading = element("h3", { tabIndex: -1 }, this.nodes.name(node));
    byId("node-card").replaceChildren(heading, this.facts(node), element("div", { className: "rankings" }, ...lists));
  }

  facts(node) {
    const { labels, cluster, degree, lists, whyNot } = this.nodes;
    const none = (name) => element("small", {}, `None: ${whyNot[name]}.`);
    const written = (name, write) => this.listed(name, node).map(write).join(", ");
    const predicted = written("labels", ([label, chance]) => `${label} (${Math.round(100 * chance)}%)`);
    const why = degree[node] ? "it is not among the nodes that are drawn" : "it has no edges";
    const facts = {
      "Linked to": `${degree[node].toLocaleString("en")} node${degree[node] === 1 ? "" : "s"}`,
      "On the map": !this.nodes.isDrawn(node) && `no, ${why}`,
      Cluster: cluster ? (cluster[node] < 0 ? "none" : String(cluster[node])) : none("clusters"),
      Label: labels && (labels[node].join(", ") || "unknown"),
      "Predicted label": labels && (labels[node].length ? element("small", {}, "None, since its label is known.") : lists.labels ? predicted || "none" : none("labels")),
      "Predicted value": written("values", ([, value]) => value),
      Candidate: written("candidates", ([rank, score]) => `rank ${rank}, score ${score}`),
    };
    const known = Object.entries(facts).filter(([, value]) => value);
    return element("dl", {}, ...known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  }

  ranking(node, name, title, unit) {
    const list = this.nodes.lists[name];
    const items = this.listed(name, node).map(([other, number]) => element("li", {}, this.link(other), element("small", {}, number ?? "")));
    const empty = name === "links" && this.nodes.side?.[node] === "right" ? "Links are listed for the left side." : "None for this node.";
    const note = !list ? `None: ${this.nodes.whyNot[name]}.` : items.length ? `${unit} by ${list.method}` : empty;
    return element("div", { id: `node-${name}` }, element("h4", {}, title), element("ol", {}, ...items), element("small", {}, note));
  }
}

const explorer = byId("map") && new Explorer();
explorer?.open();
