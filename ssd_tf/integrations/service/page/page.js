// Texts and labels enter the page only as text nodes and attribute values, never as markup.

const [form, input, least, shownLeast, status, marked, legend] = [
  "form", "#text", "#least", "output", "#status", "#marked", "#labels",
].map((selector) => document.querySelector(selector));

let labels = [];
let tagged = null; // The document that is shown.
let pending = null; // Aborts the request whose answer is awaited.

async function ask(path, options) {
  const response = await fetch(path, options).catch((cause) => {
    throw new Error("The server does not answer. Is it still running?", { cause });
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server failed, with status ${response.status}.`);
}

function say(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

function mark(text, label) {
  const element = document.createElement("mark");
  element.textContent = text;
  // Steps of the golden angle keep any number of hues apart.
  element.style.setProperty("--hue", 210 + 137.5 * labels.indexOf(label));
  return element;
}

function show() {
  shownLeast.value = least.valueAsNumber.toFixed(2);
  if (!tagged) return;
  // The offsets count code points, and a string's own indices count UTF-16 units.
  const points = Array.from(tagged.text);
  const kept = tagged.entities.filter(({ confidence }) => (confidence ?? 1) >= least.valueAsNumber);
  const runs = new DocumentFragment();
  let position = 0;
  for (const { label, text, start, end, confidence } of kept) {
    const element = mark(text, label);
    element.dataset.caption = confidence === null ? label : `${label} ${confidence.toFixed(2)}`;
    runs.append(points.slice(position, start).join(""), element);
    position = end;
  }
  runs.append(points.slice(position).join(""));
  marked.replaceChildren(runs);
  const found = tagged.entities.length;
  const hidden = found > kept.length ? `, with ${found - kept.length} below the minimum` : "";
  say(`Found ${found || "no"} ${found === 1 ? "entity" : "entities"}${hidden}.`);
}

async function tag(event) {
  event.preventDefault();
  pending?.abort();
  const { signal } = (pending = new AbortController());
  tagged = null;
  marked.replaceChildren();
  say("Tagging…");
  try {
    const body = JSON.stringify({ texts: [input.value] });
    const headers = { "Content-Type": "application/json" };
    [tagged] = (await ask("tag", { method: "POST", headers, body, signal })).documents;
    show();
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  }
}

form.addEventListener("submit", tag);
least.addEventListener("input", show);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

try {
  ({ labels } = await ask("health"));
  legend.append("This model finds", ...labels.flatMap((label) => [" ", mark(label, label)]));
} catch (error) {
  say(error.message, true);
}
