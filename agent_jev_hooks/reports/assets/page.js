"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const [failures, filter, more] = ["failures", "filter", "more"].map((id) => document.getElementById(id));

function sortKey(cell) {
  const text = cell.dataset.sort ?? cell.textContent.trim();
  return /^[\d,.]+$/.test(text) ? Number(text.replaceAll(",", "")) : text;
}

function compare(a, b) {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
}

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => [sortKey(row.cells[header.cellIndex]), row]);
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : /^\d/.test(rows[0][0]);
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  rows.sort(([a], [b]) => (descending ? compare(b, a) : compare(a, b)));
  body.append(...rows.map(([, row]) => row));
}

function listFailures() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const rows = Array.from(failures.tBodies[0].rows);
  const matching = rows.filter((row) => words.every((word) => row.textContent.toLowerCase().includes(word)));
  const listed = new Set(matching.slice(0, failures.dataset.top));
  for (const row of rows) row.hidden = !listed.has(row);
  document.getElementById("shown").value = filter.value ? `${matching.length} of ${rows.length}` : "";
  more.hidden = listed.size === matching.length;
  more.textContent = `Show all ${matching.length}`;
}

for (const header of document.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
if (failures) {
  failures.tHead.addEventListener("click", listFailures);
  filter.addEventListener("input", listFailures);
  more.addEventListener("click", () => {
    failures.dataset.top = Infinity;
    listFailures();
  });
  listFailures();
}
