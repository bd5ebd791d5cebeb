// The page looks up numbers that situspace has computed. A node is a prefix, and node 0 is empty.
const FACTS_SHOWN = 12;
const BAR_PIXELS = 30;
const find = (selector, within = document) => within.querySelector(selector);

function unpack(id) {
  const bytes = Uint8Array.from(atob(find(id).textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const data = await unpack("#packed-content").json();
const percents = new Uint8Array(await unpack("#packed-beliefs").arrayBuffer());
const sentences = new Set(data.sentences);
const children = data.words.map(() => []);
data.parents.forEach((parent, node) => node && children[parent].push(node));
const isComplete = sentences.size === data.languageSize;

const pathTo = (node) => (node ? [...pathTo(data.parents[node]), node] : [0]);
const textOf = (node) => pathTo(node).map((n) => data.words[n]).join(" ").trim();
const folded = (text) => text.normalize("NFKC").toLowerCase();
const belief = (layer, node, atom) =>
  percents[(layer * data.words.length + node) * data.atoms.length + atom];

// Strings become text nodes, so a world's words are never read as markup.
function make(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.onclick = value;
    else element.setAttribute(name, value);
  }
  element.append(...content);
  return element;
}

// Follow typed text through the tree. `rest` is the part that could not be followed.
function parse(text) {
  let [node, rest] = [0, text.normalize("NFKC").trimStart()];
  for (;;) {
    const size = (n) => folded(data.words[n]).length;
    const fits = (n) =>
      folded(rest).startsWith(folded(data.words[n])) &&
      !/^[\p{L}\p{N}_]{2}/u.test(rest.slice(size(n) - 1));
    const exact = (n) => rest.startsWith(data.words[n]);
    const [next] = children[node].filter(fits).sort((a, b) => size(b) - size(a) || exact(b) - exact(a));
    if (!next) return { node, rest: rest.trim() === "." ? "" : rest.trim() };
    [node, rest] = [next, rest.slice(size(next)).trimStart()];
  }
}

// A reading is a network at the node `at`, on its way to the node `end`.
const view = { compare: "", since: "", all: false, readings: [] };

function restore() {
  const link = new URLSearchParams(location.hash.slice(1));
  view.compare = ["network", "sentence"].includes(link.get("compare")) ? link.get("compare") : "";
  view.since = link.get("since") === "start" ? "start" : "";
  view.all = link.has("all");
  view.readings = ["", "2"].map((n, index) => {
    const { node, rest } = parse(link.get(`sentence${n}`) ?? textOf(data.example));
    const named = data.networks.findIndex((network) => network.name === link.get(`network${n}`));
    const network = named < 0 ? index % data.networks.length : named;
    return { network, end: node, at: pathTo(node)[link.get(`word${n}`)] ?? node, rest };
  });
  render();
}

function shownReadings() {
  const [first, second] = view.readings;
  if (view.compare === "network") return [first, { ...first, network: second.network }];
  return view.compare ? [first, { ...second, network: first.network }] : [first];
}

function saveLink(readings) {
  const link = new URLSearchParams();
  readings.forEach(({ network, end, at }, index) => {
    const n = index ? "2" : "";
    link.set(`network${n}`, data.networks[network].name);
    link.set(`sentence${n}`, textOf(end));
    link.set(`word${n}`, pathTo(at).length - 1);
  });
  for (const key of ["compare", "since", "all"]) if (view[key]) link.set(key, view[key]);
  history.replaceState(null, "", `#${link}`);
}

// Two networks read one sentence, so either panel moves both.
function move(index, changes, typing = null) {
  Object.assign(view.readings[view.compare === "sentence" ? index : 0], { rest: "", ...changes });
  render(typing);
}

function step(index, by) {
  const { end, at } = shownReadings()[index];
  move(index, { at: pathTo(end)[pathTo(at).length - 1 + by] ?? at });
}

const panels = [0, 1].map((index) => {
  const panel = find(".reading", find("#reading").content).cloneNode(true);
  const [network, text] = [find(".network", panel), find(".text", panel)];
  network.append(...data.networks.map(({ label }) => make("option", {}, label)));
  network.onchange = () => {
    view.readings[index].network = network.selectedIndex;
    render();
  };
  text.oninput = () => {
    const { node, rest } = parse(text.value);
    move(index, { end: node, at: node, rest }, text);
  };
  find(".back", panel).onclick = () => step(index, -1);
  find(".forward", panel).onclick = () => step(index, 1);
  find(".clear", panel).onclick = () => move(index, { end: 0, at: 0 });
  return panel;
});

function drawBuilder(panel, index, { end, at, rest }, typing) {
  const text = find(".text", panel);
  if (text !== typing) text.value = `${textOf(end)} ${rest}`.trim();
  const begun = children[at].filter((n) => folded(data.words[n]).startsWith(folded(rest)));
  const lacks = isComplete ? "No sentence that can be true" : "No sentence on this page";
  const unknown = rest && !begun.length ? `${lacks} continues with “${rest.split(/\s/)[0]}”.` : "";
  find(".problem", panel).textContent = unknown;
  const choose = (node) => () => {
    move(index, { end: pathTo(end).includes(node) ? end : node, at: node });
    (find(".next button", panel) ?? find(".back", panel)).focus({ preventScroll: true });
  };
  const next = begun.length ? begun : children[at];
  find(".next", panel).replaceChildren(
    next.length ? "Next word:" : "",
    ...next.map((node) => make("button", { onclick: choose(node) }, data.words[node])),
  );
  find(".back", panel).ariaDisabled = at === 0;
  find(".forward", panel).ariaDisabled = at === end;
}

function drawCourse(panel, index, reading, readings) {
  const path = pathTo(reading.end);
  const word = (node) => {
    const onclick = () => move(index, { at: node });
    const attributes = { onclick, "aria-current": node === reading.at };
    return make("td", {}, make("button", attributes, data.words[node] || "(start)"));
  };
  const row = (measure) => {
    const valuesOf = ({ network, end }) => pathTo(end).map((n) => data.networks[network][measure][n]);
    const most = Math.max(1, ...readings.flatMap(valuesOf));
    const cells = valuesOf(reading).map((value, place) => {
      if (!place && measure === "surprisal") return make("td");
      const bar = make("i", { style: `height: ${(BAR_PIXELS * value) / most}px` });
      const later = place > path.indexOf(reading.at) ? "later" : "";
      return make("td", { class: later }, bar, value?.toFixed(2) ?? "–");
    });
    return make("tr", { class: measure }, make("th", { scope: "row" }, measure), ...cells);
  };
  const course = find(".course", panel);
  const hadFocus = course.contains(document.activeElement);
  const words = make("tr", {}, make("td"), ...path.map(word));
  course.replaceChildren(words, row("surprisal"), row("entropy"));
  const current = find("[aria-current=true]", course);
  if (hadFocus) current.focus({ preventScroll: true });
  const frame = course.parentElement;
  frame.scrollLeft += current.getBoundingClientRect().right - frame.getBoundingClientRect().right + 60;
}

function drawTraining(panel, index, { network, end }) {
  const { untrained, mostWrong, lastWordOnly } = data.networks[network];
  const test = untrained[end];
  let status = end ? "This sentence is not finished." : "";
  if (sentences.has(end)) status = "The network was trained on this sentence.";
  if (test === "") status = "This sentence was left out of the network's training.";
  if (test) status = `This sentence was held out of training, for the test “${test}”.`;
  find(".training", panel).textContent = status;
  find(".training", panel).classList.toggle("unseen", end in untrained);
  find(".last-word", panel).hidden = !lastWordOnly;
  find(".wrong", panel).hidden = !mostWrong.length;
  const list = find(".wrong div", panel);
  if (list.dataset.network === `${network}`) return; // so that a chosen button keeps the focus
  list.dataset.network = network;
  const choose = (node) => () => move(index, { end: node, at: node });
  list.replaceChildren(...mostWrong.map((n) => make("button", { onclick: choose(n) }, textOf(n))));
}

function beliefCell({ before, now, correct }) {
  const [kind, sign] = now > before ? ["up", "▲"] : now < before ? ["down", "▼"] : ["same", "="];
  const number = (name, percent) => make("span", { class: name }, (percent / 100).toFixed(2));
  const span = `left: ${Math.min(before, now)}%; width: ${Math.abs(now - before)}%`;
  const marks = [make("div", { class: "arrow", style: span }), make("div", { class: "diamond", style: `left: ${correct}%` })];
  const change = make("span", {}, number("before", before), ` ${sign} `, make("b", {}, number("now", now)));
  const wanted = make("span", { class: "correct" }, "◇ ", number("value", correct));
  const numbers = make("div", { class: "numbers" }, change, wanted);
  return make("td", { class: kind }, make("div", { class: "track" }, ...marks), numbers);
}

function drawFacts(readings) {
  const facts = data.atoms.map((atom, index) => {
    const cells = readings.map(({ network, at }) => ({
      before: belief(network, view.since ? 0 : data.parents[at], index),
      now: belief(network, at, index),
      correct: belief(data.networks[network].correctLayer, at, index),
    }));
    return { ...atom, cells, moved: Math.max(...cells.map((c) => Math.abs(c.now - c.before))) };
  });
  const groups = new Map();
  for (const fact of facts.sort((a, b) => b.moved - a.moved).slice(0, view.all ? undefined : FACTS_SHOWN)) {
    const heading = make("th", { class: "predicate", colspan: 1 + readings.length }, fact.predicate);
    if (!groups.has(fact.predicate)) groups.set(fact.predicate, make("tbody", {}, make("tr", {}, heading)));
    const parts = fact.name.split(/(?<=[(,])/).flatMap((part) => [part, make("wbr")]);
    const name = make("th", { scope: "row" }, ...parts);
    groups.get(fact.predicate).append(make("tr", { class: "fact" }, name, ...fact.cells.map(beliefCell)));
  }
  const title = ({ network, at }) =>
    make("th", {}, `${data.networks[network].label}, ${at ? `after “${textOf(at)}”` : "at the start"}`);
  const head = make("thead", {}, make("tr", {}, make("th"), ...readings.map(title)));
  find("#facts").replaceChildren(head, ...groups.values());
}

function render(typing = null) {
  const readings = shownReadings();
  panels[1].hidden = !view.compare;
  find(".builder", panels[1]).hidden = view.compare === "network";
  find(".network", panels[1]).parentElement.hidden = view.compare === "sentence";
  readings.forEach((reading, index) => {
    const panel = panels[index];
    find("h2", panel).textContent = view.compare ? `${index ? "Second" : "First"} ${view.compare}` : "";
    find(".network", panel).selectedIndex = reading.network;
    drawBuilder(panel, index, reading, typing);
    drawCourse(panel, index, reading, readings);
    drawTraining(panel, index, reading);
  });
  [find("#compare").value, find("#since").value, find("#all").checked] = [view.compare, view.since, view.all];
  drawFacts(readings);
  saveLink(readings);
}

for (const key of ["compare", "since", "all"]) {
  find(`#${key}`).onchange = ({ target }) => {
    view[key] = key === "all" ? target.checked : target.value;
    render();
  };
}
document.onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey || event.metaKey || event.target.matches(".text, select")) return;
  event.preventDefault();
  step(panels[1].contains(event.target) ? 1 : 0, by);
};
window.onhashchange = restore;

const [held, all] = [sentences.size, data.languageSize].map((count) => count.toLocaleString("en"));
find("#coverage").textContent = isComplete
  ? `This page holds all ${all} sentences of the language that can be true.`
  : `This page holds ${held} of the ${all} sentences that can be true: first those of the study's items, if it has any, and then a random sample.`;
find("#compare [value=network]").disabled = data.networks.length < 2;
find("#all-label").hidden = data.atoms.length <= FACTS_SHOWN;
find("#readings").prepend(panels[0]);
find("#readings").append(panels[1]);
find("main").hidden = false;
restore();
