"use strict";

const collator = new Intl.Collator("en", { numeric: true });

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

function filterBy(query) {
  const words = query.toLowerCase().split(/\s+/);
  const rows = Array.from(document.querySelectorAll("#failures tbody tr"));
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = query ? `${shown} of ${rows.length}` : "";
}

for (const header of document.querySelectorAll("th")) header.addEventListener("click", () => sortBy(header));
document.getElementById("filter")?.addEventListener("input", (event) => filterBy(event.target.value));
