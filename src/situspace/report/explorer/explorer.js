// The page looks up numbers that situspace has computed. A node is a prefix, and node 0 is empty.
const FACTS_SHOWN = 12;
const BAR_PIXELS = 30;
const [MUST, CANNOT, NO_NUMBER] = [101, 102, 103]; // as in world_truth.py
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

const pathTo = (node) => (node ? [...pathTo(data.parents[node]), node] : [0]);
const textOf = (node) => pathTo(node).map((n) => data.words[n]).join(" ").trim();
const percent = (layer, node, atom) => percents[(layer * data.words.length + node) * data.atoms.length + atom];
const place = (code) => ({ [MUST]: 100, [CANNOT]: 0, [NO_NUMBER]: NaN })[code] ?? code;
const decimal = (value) => (value / 100).toFixed(2);
const count = (number) => number.toLocaleString("en");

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

// Typed text is read by the rules of language/spelling.py. An exact spelling comes first.
const folded = (text) => text.normalize("NFKC").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').toLowerCase();
function finder(texts) {
  const [exact, loose] = [new Map(), new Map()];
  texts.forEach((text, index) => {
    exact.set(text, index);
    if (!loose.has(folded(text))) loose.set(folded(text), index);
  });
  return (text) => exact.get(text) ?? loose.get(folded(text));
}
const nodeOf = finder(data.words.map((_, node) => textOf(node)));
const placeOfWord = finder(data.vocabulary);
const spelt = (word) => data.vocabulary[placeOfWord(word)];
const others = Object.entries(data.others).map(([kind, texts]) => [kind, texts.map((text) => `${folded(text)} `)]);

function splitChunk(chunk) {
  const pieces = chunk.match(/[\p{L}\p{N}_]+|./gu) ?? [];
  for (let end = pieces.length; end; end--) {
    const word = spelt(pieces.slice(0, end).join(""));
    if (word) return [word, ...splitChunk(pieces.slice(end).join(""))];
  }
  const stem = chunk.replace(/[.,;:!?]+$/, "");
  return stem ? [stem, ...splitChunk(chunk.slice(stem.length))] : [...chunk];
}

// Follow typed text through the tree, to the node `end`. `stuck` is the first word beyond it.
function parse(text) {
  const words = text.normalize("NFC").split(/\s+/).flatMap(splitChunk);
  while (words.at(-1) === "." && !spelt(".")) words.pop();
  let read = 0;
  while (read < words.length && nodeOf(words.slice(0, read + 1).join(" ")) !== undefined) read++;
  const end = nodeOf(words.slice(0, read).join(" "));
  const stuck = words.slice(read).join() === "." ? undefined : words[read];
  const isTyping = stuck && read === words.length - 1 && !/\s$/.test(text);
  const begun = isTyping ? children[end].filter((n) => folded(data.words[n]).startsWith(folded(stuck))) : [];
  const isFaulty = stuck ? spelt(stuck) || !begun.length : data.others.impossible.includes(textOf(end));
  return { text, end, at: end, begun, problem: isFaulty ? whyNot(words, read) : "" };
}

// Say why the page lacks these words, of which it has read some.
function whyNot(words, read) {
  const unknown = words.find((word) => !spelt(word));
  if (unknown) return `“${unknown}” is not a word of this language.`;
  const quoted = (length) => `“${words.slice(0, length).join(" ")}”`;
  const start = (length) => `${folded(words.slice(0, length).join(" "))} `;
  const kindBegun = (wanted) => others.find(([, texts]) => texts.some((text) => text.startsWith(wanted)))?.[0];
  const whole = others.find(([, texts]) => texts.includes(start()))?.[0];
  const begun = kindBegun(start());
  if (whole === "impossible") return `${quoted()} is a sentence of the language, but it can never be true in this world.`;
  if (whole === "dropped") return `${quoted()} is left out of the language, because its roles must be distinct.`;
  if (begun === "absent") return `${quoted()} is not on this page, which holds only a sample of the language.`;
  if (begun === "impossible") return `No sentence that begins with ${quoted()} can be true in this world.`;
  if (begun === "dropped") return `Sentences that begin with ${quoted()} are left out of the language, because their roles must be distinct.`;
  while (kindBegun(start(read + 1))) read++;
  return `The grammar does not allow this order: “${words[read]}” cannot ${read ? `follow ${quoted(read)}` : "begin a sentence"}.`;
}

// A reading is a model's name and a parsed text. Its facts are those at the node `at`.
const view = { compare: "", order: "", all: false, readings: [] };
const networkOf = ({ name }) => data.networks.find((network) => network.name === name);

function restore() {
  const link = new URLSearchParams(location.hash.slice(1));
  const among = (key, ...values) => values.find((value) => value === link.get(key)) ?? "";
  view.compare = among("compare", "network", "sentence");
  view.order = among("order", "word", "error");
  view.all = link.has("all");
  view.readings = ["", "2"].map((n, index) => {
    const parsed = parse(link.get(`sentence${n}`) ?? textOf(data.example));
    const name = link.get(`network${n}`) || data.networks[index % data.networks.length].name;
    return { ...parsed, name, at: pathTo(parsed.end)[parseInt(link.get(`word${n}`))] ?? parsed.end };
  });
  render();
}

function shownReadings() {
  const [first, second] = view.readings;
  if (view.compare === "network") return [first, { ...first, name: second.name }];
  return view.compare ? [first, { ...second, name: first.name }] : [first];
}

function saveLink(readings) {
  const link = new URLSearchParams();
  readings.forEach(({ name, text, at }, index) => {
    const n = index ? "2" : "";
    link.set(`network${n}`, name);
    link.set(`sentence${n}`, text);
    link.set(`word${n}`, pathTo(at).length - 1);
  });
  for (const key of ["compare", "order", "all"]) if (view[key]) link.set(key, view[key]);
  history.replaceState(null, "", `#${link}`);
}

// Two networks read one sentence, so either panel moves both.
function move(index, changes) {
  Object.assign(view.readings[view.compare === "sentence" ? index : 0], changes);
  render();
}

// The browser's Back button brings back the text that this replaces.
function replaceText(index, text, order = view.order) {
  history.pushState(null, "", location.href);
  view.order = order;
  move(index, parse(text));
}

function step(index, by) {
  const { end, at } = shownReadings()[index];
  move(index, { at: pathTo(end)[pathTo(at).length - 1 + by] ?? at });
}

const panels = [0, 1].map((index) => {
  const panel = find(".reading", find("#reading").content).cloneNode(true);
  find(".network", panel).append(...data.networks.map(({ name, label }) => make("option", { value: name }, label)));
  find(".network", panel).onchange = ({ target }) => {
    view.readings[index].name = target.value;
    render();
  };
  find(".text", panel).oninput = ({ target }) => move(index, parse(target.value));
  find(".back", panel).onclick = () => step(index, -1);
  find(".forward", panel).onclick = () => step(index, 1);
  find(".clear", panel).onclick = () => replaceText(index, "");
  panel.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by || event.altKey || event.metaKey || event.target.matches(".text, select")) return;
    event.preventDefault();
    step(index, by);
  };
  return panel;
});

// New buttons take over the focus from those that they replace, so the keys stay in this panel.
function refill(part, content, ...heirs) {
  const hadFocus = part.contains(document.activeElement);
  part.replaceChildren(...content);
  const panel = part.closest(".reading");
  if (hadFocus) heirs.map((heir) => find(heir, panel)).find(Boolean).focus({ preventScroll: true });
}

function drawControls(panel, index, { text, end, at, begun, problem }) {
  if (find(".text", panel).value !== text) find(".text", panel).value = text;
  find(".problem", panel).textContent = problem;
  const choose = (node) => () =>
    pathTo(end).includes(node) ? move(index, { at: node }) : replaceText(index, textOf(node));
  const next = at === end && begun.length && !problem ? begun : children[at];
  const buttons = next.map((node) => make("button", { onclick: choose(node) }, data.words[node]));
  const label = at ? `After “${data.words[at]}”:` : "First word:";
  refill(find(".next", panel), next.length ? [label, ...buttons] : [], ".next button", ".back");
  find(".back", panel).setAttribute("aria-disabled", at === 0);
  find(".forward", panel).setAttribute("aria-disabled", at === end);
}

function drawCourse(panel, index, reading, readings) {
  const path = pathTo(reading.end);
  const word = (node) => {
    const onclick = () => move(index, { at: node });
    const attributes = { onclick, "aria-current": node === reading.at };
    return make("td", {}, make("button", attributes, data.words[node] || "(start)"));
  };
  const row = (measure) => {
    const valuesOf = (one) => pathTo(one.end).map((n) => networkOf(one)[measure][n]);
    const most = Math.max(1, ...readings.flatMap(valuesOf));
    const cells = valuesOf(reading).map((value, index) => {
      if (!index && measure === "surprisal") return make("td");
      const bar = make("i", { style: `height: ${(BAR_PIXELS * value) / most}px` });
      const later = index > path.indexOf(reading.at) ? "later" : "";
      return make("td", { class: later }, bar, value?.toFixed(2) ?? "–");
    });
    return make("tr", { class: measure }, make("th", { scope: "row" }, measure), ...cells);
  };
  const course = find(".course", panel);
  const words = make("tr", {}, make("td"), ...path.map(word));
  refill(course, [words, row("surprisal"), row("entropy")], "[aria-current=true]");
  const [current, frame] = [find("[aria-current=true]", course), course.parentElement];
  frame.scrollLeft += current.getBoundingClientRect().right - frame.getBoundingClientRect().right + 60;
}

// `error` is the distance from the training target, and is −1 if there is none.
function factOf(reading, atom) {
  const { beliefs, targets } = networkOf(reading);
  const earlier = view.order === "word" ? data.parents[reading.at] : 0;
  const [now, target, world] = [beliefs, targets, 0].map((layer) => percent(layer, reading.at, atom));
  const error = target === NO_NUMBER ? -1 : Math.abs(now - target);
  const before = percent(beliefs, earlier, atom);
  const told = view.order === "word" ? 0 : Math.abs(place(world) - place(percent(0, 0, atom))) || 0;
  return { before, now, target, world, error, moved: Math.max(Math.abs(now - before), told) };
}

const worstFirst = (a, b) => b.error - a.error || b.moved - a.moved;
const worstOf = (reading) => data.atoms.map((name, atom) => ({ name, ...factOf(reading, atom) })).sort(worstFirst)[0];

// Only logic makes a fact true or false, so no probability is rounded to 0 or 1.
const inWorld = (code) =>
  ({ [MUST]: "true", [CANNOT]: "false", [NO_NUMBER]: "open", 0: "<0.01", 100: ">0.99" })[code] ?? decimal(code);

function drawTraining(panel, reading) {
  const { untrained, lastWordOnly } = networkOf(reading);
  const [test, words] = [untrained[reading.at], `“${textOf(reading.at)}”`];
  let status = reading.at ? `The sentence is not finished after ${words}.` : "";
  if (sentences.has(reading.at)) status = `The network was trained on ${words}.`;
  if (test === "") status = `${words} was left out of the network's training.`;
  if (test) status = `${words} was held out of training, for the test “${test}”.`;
  find(".training", panel).textContent = status;
  find(".training", panel).classList.toggle("notice", reading.at in untrained);
  const compared = [reading.at, view.order === "word" ? data.parents[reading.at] : 0];
  find(".last-word", panel).hidden = !lastWordOnly || compared.every((node) => !node || sentences.has(node));
  const { name, now, target, world, error } = worstOf(reading);
  find(".worst", panel).textContent =
    error > 0 ? `Its worst error is ${name}: it believes ${decimal(now)}, and the target is ${decimal(target)} (in the world: ${inWorld(world)}).` : "";
}

// Only a reader has counterexamples, and only for whole sentences.
function drawCounterexample(panel, reading) {
  const { counterexamples, searched } = networkOf(reading);
  const part = find(".counterexample", panel);
  part.hidden = !counterexamples || !sentences.has(reading.at);
  if (part.hidden) return;
  const [misjudged, facts, isTrue, output] = counterexamples[reading.at] ?? [];
  const among = `${count(searched)} situations ${data.samples ? "in a sample " : ""}of the world`;
  const isSearched = reading.at in counterexamples;
  find(".misjudged", part).textContent = isSearched
    ? `The network misjudges this sentence in ${misjudged ? count(misjudged) : "none"} of the ${among}.`
    : "This world is too large for the page to hold a counterexample to every sentence, and this one was not searched. The command “situspace counterexample” can search it.";
  find(".situation", part).hidden = !misjudged;
  find(".sampled", part).hidden = !data.samples || !isSearched;
  if (!misjudged) return;
  find(".verdict", part).textContent = `Here the sentence is ${isTrue}, but the network says ${!isTrue} (${output.toFixed(2)}):`;
  find("ul", part).replaceChildren(...(facts.length ? facts : ["(no fact)"]).map((fact) => make("li", {}, fact)));
}

function drawMostWrong(panel, index, { name, score, mostWrong }) {
  find(".wrong", panel).hidden = !mostWrong.length;
  for (const hint of panel.querySelectorAll("[data-score]")) hint.hidden = hint.dataset.score !== score;
  const list = find(".wrong div", panel);
  if (list.dataset.name === name) return; // so that a chosen button keeps the focus
  list.dataset.name = name;
  const button = ([text, value]) => {
    const onclick = () => {
      replaceText(index, text, "error");
      find("#beliefs").scrollIntoView({ block: "nearest" });
    };
    return make("button", { onclick }, make("span", {}, text), " ", make("small", {}, `${score} ${value.toFixed(score === "world_mcc" ? 4 : 2).replace("-", "−")}`));
  };
  list.replaceChildren(...mostWrong.map(button));
}

function beliefCell({ before, now, target, world }) {
  const [kind, sign] = now > before ? ["up", "▲"] : now < before ? ["down", "▼"] : ["same", "="];
  const number = (name, text) => make("span", { class: name }, text);
  const span = `left: ${Math.min(before, now)}%; width: ${Math.abs(now - before)}%`;
  const mark = (name, code) =>
    code === NO_NUMBER ? "" : make("div", { class: name, style: `left: ${place(code)}%` });
  const track = make("div", { class: "track" }, make("div", { class: "arrow", style: span }), mark("hollow", target), mark("solid", world));
  const change = make("span", {}, number("before", decimal(before)), ` ${sign} `, make("b", {}, number("now", decimal(now))));
  const truth = make("span", { class: "truth" }, "◆ world ", number("world", inWorld(world)));
  const taught = make("span", { class: "taught" }, "◇ target ", number("target", target === NO_NUMBER ? "–" : decimal(target)));
  return make("td", { class: kind }, track, make("div", { class: "numbers" }, change, truth, taught));
}

function drawFacts(readings) {
  const worst = readings.map(worstOf).filter(({ error }) => error > 0).map(({ name }) => name);
  const facts = data.atoms.map((name, atom) => {
    const cells = readings.map((reading) => factOf(reading, atom));
    const most = (key) => Math.max(...cells.map((cell) => cell[key]));
    const error = worst.includes(name) ? 101 : most("error"); // Each column's worst error leads.
    return { name, cells, moved: most("moved"), error: view.order === "error" ? error : 0 };
  });
  facts.sort(worstFirst);
  const row = ({ name, cells }) => {
    const parts = name.split(/(?<=[(,])/).flatMap((part) => [part, make("wbr")]);
    return make("tr", { class: "fact" }, make("th", { scope: "row" }, ...parts), ...cells.map(beliefCell));
  };
  const title = (reading) =>
    make("th", { scope: "col" }, `${networkOf(reading).label}, `, make("b", {}, reading.at ? `after “${textOf(reading.at)}”` : "at the start"));
  const head = make("thead", {}, make("tr", {}, make("td"), ...readings.map(title)));
  find("#facts").replaceChildren(head, make("tbody", {}, ...facts.slice(0, view.all ? undefined : FACTS_SHOWN).map(row)));
  find("#before").textContent = view.order === "word" ? "before the last word" : "at the start";
}

function render() {
  const readings = shownReadings();
  const isWhole = readings.every(networkOf);
  find("main").dataset.compare = view.compare;
  panels[1].hidden = !view.compare;
  find("#beliefs").hidden = find("#skip").hidden = !isWhole;
  readings.forEach((reading, index) => {
    const [panel, network] = [panels[index], networkOf(reading)];
    find("h2", panel).textContent = view.compare ? `${index ? "Second" : "First"} ${view.compare}` : "";
    find(".network", panel).value = reading.name;
    find(".lacking", panel).textContent = network ? "" : `The link names the model “${reading.name}”, which this page does not hold. Choose one that it has.`;
    find(".results", panel).hidden = !isWhole;
    drawControls(panel, index, reading);
    if (!isWhole) return;
    drawCourse(panel, index, reading, readings);
    drawTraining(panel, reading);
    drawCounterexample(panel, reading);
    drawMostWrong(panel, index, network);
  });
  [find("#compare").value, find("#order").value, find("#all").checked] = [view.compare, view.order, view.all];
  if (isWhole) drawFacts(readings);
  else find("#facts").replaceChildren();
  saveLink(readings);
}

for (const key of ["compare", "order", "all"]) {
  find(`#${key}`).onchange = ({ target }) => {
    view[key] = key === "all" ? target.checked : target.value;
    render();
  };
}
find("#skip").onclick = (event) => {
  event.preventDefault(); // The address holds the view, and must not be replaced.
  find("#beliefs").focus();
};
window.onhashchange = restore;

const absent = data.others.absent.length;
find("#coverage").textContent = absent
  ? `This page holds ${count(sentences.size)} of the ${count(sentences.size + absent)} sentences that can be true: first the most wrong ones and those of any items, and then a random sample.`
  : `This page holds all ${count(sentences.size)} sentences of the language that can be true.`;
if (data.samples) {
  const [all, fewest] = data.samples.map(count);
  find("#estimated").textContent = `Here the numbers are estimated from ${all} sampled situations. If fewer than ${fewest} of them fit the words, the page says only “open”.`;
}
find("#compare [value=network]").disabled = data.networks.length < 2;
find("#all-label").hidden = data.atoms.length <= FACTS_SHOWN;
find("#readings").prepend(panels[0]);
find("#readings").append(panels[1]);
find("main").hidden = false;
restore();
find("#cannot-run").remove();
