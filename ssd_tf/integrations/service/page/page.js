// Texts and labels enter the page only as text nodes and attribute values, never as markup.

const [form, input, least, shownLeast, status, marked, legend] = [
  "form", "#text", "#least", "output", "#status", "#marked", "#labels",
].map((selector) => document.querySelector(selector));

const NO_ANSWER = "The server does not answer. Is it still running?";
const [CHECK_MS, PATIENCE_MS] = [2000, 8000];
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const BLOCK = 2000; // Characters, after which a block ends with its line.

let labels = [];
let shown = null; // The text that was tagged, and each entity's confidence and marks.
let pending = null; // Aborts the request whose answer is awaited.

async function ask(path, options) {
  const response = await fetch(path, options).catch((cause) => {
    throw new Error(NO_ANSWER, { cause });
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server failed, with status ${response.status}.`);
}

function say(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

// A long text may rightly take minutes, so it is the server's health that must answer in time.
async function watch(signal) {
  while (!signal.aborted) {
    say("Tagging…");
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
    const timer = setTimeout(() => say(NO_ANSWER, true), PATIENCE_MS);
    await fetch("health", { signal }).catch(() => {});
    clearTimeout(timer);
  }
}

// A mark runs the way of its first letter, and a number that of the last letter `before` it.
function mark(text, label, before = "") {
  const element = document.createElement("mark");
  const letter = text.match(/\p{L}/u) ?? before.match(/\p{L}(?=[^\p{L}\n]*$)/u);
  if (letter) element.dir = RIGHT_TO_LEFT.test(letter[0]) ? "rtl" : "ltr";
  // Steps of the golden angle keep any number of hues apart.
  element.style.setProperty("--hue", 210 + 137.5 * labels.indexOf(label));
  return element;
}

// Entities may nest. One that crosses the end of another is shown in two parts.
function layOut({ text, entities }) {
  // The offsets count code points, and a string's own indices count UTF-16 units.
  const points = Array.from(text);
  const found = entities
    .map((entity) => ({ ...entity, sure: entity.confidence?.toFixed(2), marks: [] }))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const blocks = new DocumentFragment();
  const newBlock = () => blocks.appendChild(document.createElement("div"));
  const open = [];
  let [block, blockStart, written, next] = [newBlock(), 0, 0, 0];
  const innermost = () => open.at(-1)?.marks.at(-1) ?? block;
  for (let i = 0; i <= points.length; i++) {
    const ended = open.findIndex(({ end }) => end <= i);
    const size = open.length ? 0 : i - blockStart;
    const isFull = size > 20 * BLOCK || (size > BLOCK && points[i - 1] === "\n")
      || (size > 5 * BLOCK && points[i - 1] === " ");
    if (ended < 0 && !isFull && found[next]?.start !== i && i < points.length) continue;
    innermost().append(points.slice(written, i).join(""));
    written = i;
    if (isFull && i < points.length) [block, blockStart] = [newBlock(), i];
    const opening = ended < 0 ? [] : open.splice(ended).filter(({ end }) => end > i);
    while (found[next]?.start === i) opening.push(found[next++]);
    for (const entity of opening) {
      const before = points.slice(Math.max(0, i - 40), i).join("");
      const element = innermost().appendChild(mark(entity.text, entity.label, before));
      element.dataset.caption = entity.sure ? `${entity.label} ${entity.sure}` : entity.label;
      entity.marks.push(element);
      open.push(entity);
    }
  }
  marked.replaceChildren(blocks);
  return { text, found };
}

// The minimum is compared with each confidence as its caption rounds it.
function filter() {
  const minimum = least.valueAsNumber;
  shownLeast.value = minimum.toFixed(2);
  for (const entity of shown?.found ?? []) {
    const isBelow = Number(entity.sure ?? 1) < minimum;
    if (isBelow === Boolean(entity.isBelow)) continue;
    entity.isBelow = isBelow;
    for (const element of entity.marks) element.role = isBelow ? "none" : null;
  }
  describe();
}

function describe() {
  if (!shown) return;
  const { text, found } = shown;
  if (marked.classList.toggle("stale", input.value !== text)) {
    return say("The text has changed since this result. Find its entities again.");
  }
  const below = found.filter(({ isBelow }) => isBelow).length;
  const hidden = below ? `, with ${below} below the minimum` : "";
  say(`Found ${found.length || "no"} ${found.length === 1 ? "entity" : "entities"}${hidden}.`);
}

async function tag(event) {
  event.preventDefault();
  pending?.abort();
  const own = (pending = new AbortController());
  const { signal } = own;
  shown = null;
  marked.replaceChildren();
  watch(signal);
  try {
    const body = JSON.stringify({ texts: [input.value] });
    const headers = { "Content-Type": "application/json" };
    shown = layOut((await ask("tag", { method: "POST", headers, body, signal })).documents[0]);
    filter();
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  } finally {
    own.abort();
  }
}

form.addEventListener("submit", tag);
least.addEventListener("input", filter);
input.addEventListener("input", describe);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

try {
  ({ labels } = await ask("health"));
  legend.append("This model finds");
  for (const label of labels) {
    legend.append(" ", Object.assign(mark(label, label), { textContent: label }));
  }
} catch (error) {
  say(error.message, true);
}
