"use strict";
// Text from the model enters the page only as text nodes, never as markup.
const { model, bench } = JSON.parse(document.getElementById("data").textContent);
const steps = bench?.steps ?? [];
const totalMs = sum(steps.map((step) => step.ms));
const isLarge = model.graphs[model.graph].filter((op) => !op.constant).length > 80;
const NODE = { width: 164, height: 36, gap: 10, row: 50, lane: 7, margin: 8 };

// ---- Elements and text ----

function sum(numbers) { return numbers.reduce((a, b) => a + b, 0); }
function largest(numbers) { return numbers.reduce((a, b) => Math.max(a, b), 0); }

function printable(text) {
  const escape = (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0");
  return text.replace(/[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escape);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, name === "title" ? printable(value) : value);
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function withUnit(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; ++unit) value /= 1000;
  return (unit === 0 ? Math.round(value) : value.toPrecision(3)) + units[unit];
}
const duration = (ms) => withUnit(ms * 1e6, [" ns", " \u00b5s", " ms", " s"]);
const size = (bytes) => withUnit(bytes, [" B", " kB", " MB", " GB"]);
const count = (number) => withUnit(number, ["", " k", " M", " G", " T"]);
const share = (ms) => (totalMs ? (100 * ms) / totalMs : 0).toFixed(1) + "%";
const rate = (value) => (value ? value.toFixed(1) : "");
const shortened = (text, length) => (text.length > length ? text.slice(0, length - 1) + "\u2026" : text);
const dimensions = (result) => result.replace(/^\S+ \[|\]$/g, "").replaceAll(", ", "\u00d7") || result;
const tensorText = ({ type, shape }) => (shape ? `${type} [${shape.join(", ")}]` : type);
const stepTitle = (step) => step.types.join(" + ") || step.shapes || step.kernel;
const isGpu = (backend) => ![null, "cpu", "host", "reference"].includes(backend);

function engineText({ backend, device, precision, threads }) {
  if (backend === "cpu") return `cpu (${device}), ${threads} thread${threads > 1 ? "s" : ""}`;
  return isGpu(backend) ? `${backend} (${device}), ${precision}` : backend;
}

function placeOf(backend) {
  if (backend === null) return "other";
  if (backend === "host") return "host";
  return isGpu(backend) ? "gpu" : isGpu(model.engine.backend) ? "fallback" : "cpu";
}

// A heading that starts with ">" is that of numbers. Beyond `shown`, rows come on request.
function table(title, headings, rows, { shown = Infinity, choose } = {}) {
  if (!rows.length) return [];
  const kind = (column) => (headings[column][0] === ">" ? { class: "number" } : {});
  const line = (cells, i) =>
    html("tr", choose ? choosing(() => choose(i)) : {}, cells.map((cell, c) => html("td", kind(c), String(cell))));
  const head = html("tr", {}, headings.map((text, c) => html("th", kind(c), text.replace(">", ""))));
  const body = html("table", {}, head, rows.slice(0, shown).map(line));
  const showAll = (event) => {
    body.replaceChildren();
    fill(body, {}, [head, rows.map(line)]);
    event.target.remove();
  };
  const more = rows.length > shown && html("button", { click: showAll }, `Show all ${rows.length}`);
  return [html("h2", {}, title), html("div", { class: "table" }, body), more];
}

function choosing(action) {
  return { tabindex: 0, click: action, keydown: (event) => event.key === "Enter" && action() };
}

// ---- The graph's layout ----

// Operators, and the runner's inputs and outputs, each with the nodes that it reads. Constants are left out.
function makeNodes(graph) {
  const nodes = [], makers = new Map();
  const add = (node, inputs, outputs) => {
    node.sources = [...new Set(inputs.map((tensor) => makers.get(tensor)).filter(Boolean))];
    for (const tensor of outputs) makers.set(tensor, node);
    nodes.push(node);
  };
  const port = (type, tensor) => ({ type, name: tensor.name, result: tensorText(tensor), backend: null, steps: [] });
  if (graph === model.graph) for (const input of model.inputs) add(port("input", input), [], [input.tensor]);
  const stepsOf = model.graphs[graph].map(() => []);
  for (const step of steps) if (step.graph === graph) for (const index of step.operators) stepsOf[index].push(step);
  model.graphs[graph].forEach((op, index) => {
    if (!op.constant && op.type !== "Placeholder") add({ ...op, index, steps: stepsOf[index] }, op.inputs, op.outputs);
  });
  for (const output of graph === model.graph ? model.outputs : []) {
    // A GraphDef's output is a copy of the tensor of that name.
    const named = model.graphs[graph].find((op) => op.name === output.name.replace(/:\d+$/, ""));
    add(port("output", output), makers.has(output.tensor) ? [output.tensor] : named?.outputs ?? [], []);
  }
  // A fused step's time is shared by its operators' multiply-adds, or else evenly.
  for (const node of nodes) {
    node.ms = sum(node.steps.map((step) => {
      const work = sum(step.operators.map((index) => model.graphs[graph][index].multiply_adds));
      return step.ms * (work ? node.multiply_adds / work : 1 / step.operators.length);
    }));
  }
  return nodes;
}

// Puts each node in a row below its sources. An edge that skips rows gets a narrow lane in each, shared by all edges
// from the same node.
function makeRows(nodes) {
  const kMostInRow = 6, rows = [], filled = [];
  for (const node of nodes) node.readers = [];
  for (const node of nodes) for (const source of node.sources) source.readers.push(node);
  for (const node of nodes) {
    node.row = largest(node.sources.map((source) => source.row + 1));
    if (node.type === "output" && !node.sources.length) node.row = filled.length;
    while (filled[node.row] >= kMostInRow) ++node.row;
    filled[node.row] = (filled[node.row] ?? 0) + 1;
  }
  for (const node of nodes) (rows[node.row] ??= []).push(Object.assign(node, { width: NODE.width, above: [] }));
  for (const node of nodes) {
    const lanes = [node];
    for (const reader of node.readers) {
      while (node.row + lanes.length < reader.row) {
        const lane = { width: NODE.lane, above: [lanes.at(-1)], origin: node };
        rows[node.row + lanes.length].push(lane);
        lanes.push(lane);
      }
      reader.above.push(lanes[reader.row - node.row - 1]);
    }
  }
  return rows;
}

// Items keep the order of those above them, and each row's nodes are centred on one axis.
function placeRows(rows) {
  for (const row of rows) {
    for (const item of row) item.x = item.above.length ? sum(item.above.map((a) => a.x)) / item.above.length : 0;
    row.sort((a, b) => a.x - b.x);
    const nodes = row.filter((item) => !item.origin);
    let left = 0;
    for (const item of row) {
      const width = item.width + (item.origin ? 0 : NODE.gap);
      item.x = left + width / 2;
      left += width;
    }
    const middle = sum(nodes.map((node) => node.x)) / nodes.length;
    for (const item of row) item.x -= middle;
  }
}

// ---- The graph's drawing ----

const view = { graph: -1, nodes: [], element: html("div", { class: "graph" }) };

function drawNode(node, y, hottest) {
  const left = node.x - NODE.width / 2, box = { x: left, y, width: NODE.width, height: NODE.height, rx: 4 };
  const cost = steps.length ? node.ms : node.multiply_adds;
  const text = (kind, x, line, content, anchor = "start") =>
    svg("text", { class: kind, x: left + x, y: y + 14 + 13 * line, "text-anchor": anchor }, content);
  const isPort = node.index === undefined, number = isPort ? "" : String(node.index);
  const isFused = node.steps.some((step) => step.operators.length > 1);
  node.element = svg("g", { class: placeOf(node.backend), ...choosing(() => choose(node)) },
    svg("title", {}, `${node.type} ${node.name}`),
    svg("rect", { ...box, class: "backing" }),
    svg("rect", { ...box, class: "box" }),
    cost > 0 && svg("rect", { class: "heat", x: left + 2, y: y + NODE.height - 5, height: 3,
                              width: ((NODE.width - 4) * cost) / hottest }),
    text("type", 6, 0, shortened(isPort ? `${node.type}: ${node.name}` : node.type, 20 - Math.max(number.length - 1, 0))),
    text("detail", NODE.width - 5, 0, number, "end"),
    text("detail", 6, 1, shortened(dimensions(node.result), cost > 0 ? 16 : 26)),
    cost > 0 && text("detail", NODE.width - 5, 1, steps.length ? (isFused ? "~" : "") + duration(cost) : count(cost), "end"));
  return node.element;
}

// Rows `first` to `end`, with the edges that come in at the top and leave at the bottom.
function drawColumn(rows, first, end, hottest) {
  const top = (row) => (row - first) * NODE.row + NODE.row - NODE.height;
  const items = rows.slice(first, end).flat();
  const left = -largest(items.map((item) => item.width / 2 - item.x)) - NODE.margin;
  const width = largest(items.map((item) => item.width / 2 + item.x)) + NODE.margin - left, height = top(end);
  const edges = [], nodes = [];
  for (let row = first; row <= end && row < rows.length; ++row) {
    for (const item of rows[row]) {
      for (const above of item.above) {
        const from = row === first ? item.x : above.x, to = row === end ? above.x : item.x;
        const start = top(row - 1) + NODE.height, middle = (start + top(row)) / 2;
        const lane = item.origin && row < end ? `v${NODE.height}` : "";
        const edge = svg("path", { d: `M${from},${start}C${from},${middle} ${to},${middle} ${to},${top(row)}${lane}` });
        for (const node of [above.origin ?? above, item]) (node.edges ??= []).push(edge);
        edges.push(edge);
      }
      if (!item.origin && row < end) nodes.push(drawNode(item, top(row), hottest));
    }
  }
  return html("div", {}, svg("svg", { width, height, viewBox: `${left} 0 ${width} ${height}` }, edges, nodes));
}

// A network is far longer than it is wide, so it flows in columns, like a newspaper's text.
function showGraph(graph) {
  if (view.graph === graph) return;
  Object.assign(view, { graph, nodes: makeNodes(graph) });
  const rows = makeRows(view.nodes);
  placeRows(rows);
  const hottest = largest(view.nodes.map((node) => (steps.length ? node.ms : node.multiply_adds) ?? 0));
  const rowsInColumn = Math.min(Math.max(Math.ceil(rows.length / 5), 2), 12);
  view.element.replaceChildren();
  for (let first = 0; first < rows.length; first += rowsInColumn) {
    view.element.append(drawColumn(rows, first, Math.min(first + rowsInColumn, rows.length), hottest));
  }
}

function choose(node) {
  const panel = document.querySelector("aside");
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  panel.hidden = !node;
  if (!node) return;
  for (const element of [node.element, ...(node.edges ?? [])]) element.classList.add("chosen");
  const facts = [
    ["output", node.name], ["result", node.result], ["runs on", node.backend], ["because", node.reason],
    ["multiply-adds", node.multiply_adds && count(node.multiply_adds)],
    ...node.steps.map((step) =>
      [`${duration(step.ms)}, ${share(step.ms)}`, `${step.kernel}, for operators ${step.operators.join(", ")}`]),
  ].filter(([, value]) => value);
  panel.replaceChildren(
    html("button", { click: () => choose(null) }, "Close"),
    html("h2", {}, `${node.index ?? ""} ${node.type}`),
    html("dl", {}, facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)])));
}

const chooseStep = (step) => reveal(step.graph, (node) => node.steps.includes(step));

function reveal(graph, isWanted) {
  showGraph(graph);
  for (const select of document.querySelectorAll("select")) select.value = graph;
  const node = view.nodes.find(isWanted);
  choose(node);
  node?.element.scrollIntoView({ block: "center", behavior: "smooth" });
}

function search(text) {
  for (const node of view.nodes) {
    const words = `${node.index} ${node.type} ${node.name} ${node.backend} ${node.reason ?? ""}`.toLowerCase();
    node.element.classList.toggle("dimmed", !words.includes(text.toLowerCase()));
  }
}

// ---- The sections ----

function figures() {
  const timing = bench?.timing;
  const list = [
    ["median", timing?.median_ms, duration], ["p99", timing?.p99_ms, duration], ["load", timing?.load_ms, duration],
    ["first run", timing?.first_run_ms, duration], ["peak memory", bench?.peak_memory_bytes, size],
    ["operators", sum(model.graphs.map((graph) => graph.length)), String],
    [model.partial ? "multiply-adds, at least" : "multiply-adds", model.multiply_adds, count],
    ["weights", model.weight_bytes, size], ["arena", !isGpu(model.engine.backend) && model.arena_bytes, size],
  ].filter(([, value]) => value);
  return html("div", { class: "figures" },
    list.map(([name, value, format]) => html("div", {}, html("small", {}, name), html("b", {}, format(value)))));
}

// A graph that needs scrolling, at a glance.
function overview() {
  const operators = model.graphs[model.graph];
  const slice = (op, index) => !op.constant &&
    html("div", { class: placeOf(op.backend), style: "flex: 1 1 0; box-shadow: none", title: `${index} ${op.type}`,
                  click: () => reveal(model.graph, (node) => node.index === index) });
  return [html("h2", {}, "The operators in order"), html("div", { class: "timeline" }, operators.map(slice))];
}

function timeline() {
  if (!totalMs) return isLarge ? overview() : [];
  const slice = (step) =>
    html("div", { class: placeOf(step.backend), style: `width: ${(100 * step.ms) / totalMs}%`,
                  title: `${stepTitle(step)}: ${duration(step.ms)}`, click: () => chooseStep(step) },
      step.ms > totalMs / 20 && `${share(step.ms)} ${stepTitle(step)}`);
  return [html("h2", {}, "One run, step by step"), html("div", { class: "timeline" }, steps.map(slice))];
}

function graphControls() {
  const operators = model.graphs.flat().filter((op) => !op.constant);
  const keys = [...new Set(operators.map((op) => op.backend))].map((backend) => {
    const place = placeOf(backend), name = place === "fallback" ? "cpu, as a fallback" : backend ?? "not placed";
    return html("span", { class: `key ${place}` }, `${name} (${operators.filter((op) => op.backend === backend).length})`);
  });
  const options = model.graphs.map((_, i) =>
    html("option", { value: i, ...(i === model.graph && { selected: "" }) }, `graph ${i}`));
  return html("div", { class: "controls" }, html("h2", {}, "Graph"),
    options.length > 1 && html("select", { change: (event) => showGraph(Number(event.target.value)) }, options),
    keys,
    html("span", { class: "key", style: "--place: var(--accent)" }, steps.length ? "time" : "multiply-adds"),
    html("input", { type: "search", placeholder: "Find an operator", input: (event) => search(event.target.value) }));
}

function stepTable() {
  const slowest = [...steps].sort((a, b) => b.ms - a.ms);
  const row = (step) => [duration(step.ms), share(step.ms), step.calls, rate(step.gflops), rate(step.gb_per_s),
                         step.backend, shortened(step.operators.join(", "), 24), stepTitle(step), step.kernel, step.shapes];
  const headings = [">time", ">share", ">calls", ">GFLOP/s", ">GB/s", "on", "#", "operators", "kernel", "shapes"];
  return table("The slowest steps", headings, slowest.map(row), { shown: 10, choose: (i) => chooseStep(slowest[i]) });
}

function comparisonTable() {
  const row = ({ flags, engine, timing, difference, agrees, problem }) =>
    problem ? [flags, "", "", "", "", problem]
            : [flags, engineText(engine), duration(timing.load_ms), duration(timing.median_ms),
               difference?.toPrecision(2) ?? "\u221e",
               flags === bench.comparison.recommended ? "recommended" : agrees ? "" : "results differ"];
  const rows = bench?.comparison?.candidates.map(row) ?? [];
  return table("Options compared", ["flags", "engine", ">load", ">median", ">difference", " "], rows);
}

function reasonTable() {
  const groups = new Map();
  for (const { type, backend, reason } of model.graphs.flat()) {
    if (!reason || isGpu(backend)) continue;
    const key = JSON.stringify([type, backend, reason]);
    groups.set(key, (groups.get(key) ?? 0) + 1);
  }
  const rows = [...groups].map(([key, number]) => [number, ...JSON.parse(key)]);
  return table("Why operators run where they do", [">count", "type", "on", "because"], rows, { shown: 10 });
}

function portTable() {
  const row = (side) => ({ name, type, shape, quantization: q, labels }) => [
    side, name, tensorText({ type, shape }),
    !q ? "" : q.scales.length > 1 ? `along axis ${q.axis}` : `scale ${q.scales[0]}, zero point ${q.zero_points[0]}`,
    shortened(labels?.join(", ") ?? "", 80),
  ];
  const rows = [...model.inputs.map(row("in")), ...model.outputs.map(row("out"))];
  return table("Inputs and outputs", [" ", "name", "type", "quantisation", "labels"], rows, { shown: 20 });
}

const fileName = model.model.split("/").at(-1);
document.title = `${printable(fileName)} \u00b7 Redpoll`;
const drawing = [graphControls(), view.element];
const tables = [stepTable(), reasonTable(), portTable(),
                table("Metadata", ["name", "value"], Object.entries(model.metadata))];
fill(document.querySelector("main"), {}, [
  html("header", {}, html("h1", {}, fileName), html("span", {}, engineText(model.engine))),
  model.problem && html("p", { class: "problem" }, `It can't run: ${model.problem}`),
  figures(), comparisonTable(), timeline(), ...(isLarge ? [...tables, ...drawing] : [...drawing, ...tables]),
]);
showGraph(model.graph);
