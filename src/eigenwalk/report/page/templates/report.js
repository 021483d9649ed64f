"use strict";

// Text compares letter by letter, and the numbers in it by value.
const NUMBER = /((?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\d+)/;
function compareText(one, other) {
  const [a, b] = [one, other].map((text) => text.toLowerCase().split(NUMBER));
  for (let at = 0; at < Math.min(a.length, b.length); at++) {
    const order = at % 2 ? a[at] - b[at] : a[at].localeCompare(b[at], "en");
    if (order) return order;
  }
  return a.length - b.length;
}

// Numbers sort from the highest first, ranks and text from the lowest. Cells without a value stay last.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("n");
  const current = heading.getAttribute("aria-sort");
  const falling = current ? current === "ascending" : numeric && heading.textContent !== "Rank";
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");

  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? cell.dataset.n : cell.textContent };
  });
  const compare = numeric ? (a, b) => a - b : compareText;
  keyed.sort((a, b) => (a.key && b.key ? compare(a.key, b.key) * (falling ? -1 : 1) : !a.key - !b.key));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

// The names that a cell gives, without their settings and marks, and without its grey text.
function namesIn(cell) {
  const parts = [...cell.childNodes].filter((part) => part.nodeName !== "SMALL").map((part) => part.textContent);
  return parts.join("").toLowerCase().replace(/ \(.*\)|[†‡]/g, "").split(", ").map((name) => name.trim());
}

// A setting such as q=2 must be there with that very value. A column's heading works too, as in method=degree.
function hasSetting({ text, columns }, name, value) {
  const isEqual = (own) => (isNaN(value) ? own.startsWith(value) : Number(own) === Number(value));
  const settings = [...text.matchAll(/(\w+)=([^\s,;()]+)/g)];
  return columns.get(name)?.includes(value) || settings.some(([, key, own]) => key === name && isEqual(own));
}

// A word that is a whole name in the table, such as a method's, selects that name. Any other may be part of a word.
function testFor(word, rows) {
  const [, name, value] = word.match(/^(\w+)=(.+)$/) ?? [];
  if (name) return (row) => hasSetting(row, name, value);
  const isNamed = (row) => [...row.columns.values()].some((names) => names.includes(word));
  return word && rows.some(isNamed) ? isNamed : (row) => row.text.includes(word);
}

function filterBy(input) {
  const grid = input.closest(".grid");
  const headings = [...grid.querySelectorAll("th")].map((heading) => heading.textContent.toLowerCase());
  const rows = [...grid.querySelector("tbody").rows].map((row) => ({
    row,
    text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
    columns: new Map([...row.cells].map((cell) => [headings[cell.cellIndex], namesIn(cell)])),
  }));
  const words = input.value.toLowerCase().replace(/(?<=[a-z_])\s*=\s*/g, "=").split(/,?[\s()†‡]+|,(?=\D|$)/);
  const tests = words.map((word) => testFor(word, rows));
  for (const each of rows) each.row.hidden = !tests.every((test) => test(each));
  grid.querySelector("output").value = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows`;
}

// From the data URL of a gzip file to a Response with its contents.
function unpack(address) {
  const text = atob(address.slice(address.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function saveUnpacked(link) {
  link.href = URL.createObjectURL(await unpack(link.href).blob());
  link.download = link.download.replace(/\.gz$/, "");
  link.click();
}

const dialog = document.querySelector("dialog");
const fullSize = document.getElementById("full-size");

function enlarge(button) {
  fullSize.ariaPressed = false;
  dialog.replaceChildren(dialog.firstElementChild, button.firstElementChild.cloneNode());
  dialog.showModal();
}

function unfold(address) {
  document.getElementById(address.slice(1))?.querySelector(".fold > details")?.setAttribute("open", "");
}

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  if (within("th")) sortBy(within("th"));
  else if (within(".enlarge")) enlarge(within(".enlarge"));
  else if (within("#full-size")) fullSize.ariaPressed = fullSize.ariaPressed !== "true";
  else if (within("dialog")) dialog.close();
  else if (within("a[href^='#']")) unfold(within("a").hash);
  else if (within("a[href^='data:application/gzip']")) {
    event.preventDefault();
    saveUnpacked(within("a"));
  }
});
unfold(location.hash);

for (const input of document.querySelectorAll(".grid input")) {
  input.addEventListener("input", () => filterBy(input));
  // Going back restores what the box held, without an input event and possibly just after this one.
  addEventListener("pageshow", () => setTimeout(() => input.value && filterBy(input)));
}
// On a phone or on paper, the rows of some tables wrap, and their cells name their columns.
for (const table of document.querySelectorAll("table.wide, table.wraps")) {
  const [header, ...rows] = table.rows;
  for (const row of rows) for (const cell of row.cells) cell.dataset.column = header.cells[cell.cellIndex].textContent;
}
