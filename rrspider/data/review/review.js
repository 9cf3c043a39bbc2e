// The review's keys and clicks. The server renders every page; after an action the parts marked `data-part` are swapped.
// A site's text only ever goes through `textContent` and `value`.
"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

// Talking to the server

function address(path, values = {}) {
  return `${path}?${new URLSearchParams({ token: new URLSearchParams(location.search).get("token"), ...values })}`;
}

async function request(url, options = {}) {
  const response = await fetch(url, { headers: { Accept: "application/json" }, ...options }).catch(() => {
    throw new Error("The review has ended. Start `rrspider review` again, and open its new address.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : `The review could not do that (HTTP ${response.status}).`);
}

function say(text, kind = "") {
  Object.assign($("#message"), { textContent: text, className: kind });
}

// Work is done in the order in which it was asked for, so that quick keys see the table that the last one left.
let queue = Promise.resolve();
let queued = 0;
function inTurn(work) {
  queued += 1;
  document.body.classList.add("busy");
  queue = queue
    .then(work)
    .catch((problem) => say(problem.message, "error"))
    .finally(() => document.body.classList.toggle("busy", (queued -= 1) > 0));
}

async function post(path, values = {}) {
  const body = new URLSearchParams(Object.entries(values).filter(([, value]) => value !== false && value != null));
  const answer = await (await request(address(path), { method: "POST", body })).json();
  if (path === "/teach") Object.assign(example, { field: answer.column, isNew: false });
  await refresh(answer.column);
  if (answer.message) say(answer.message);
}

// Render this page anew. With a column, show the table that has it. `query` says which rows, and null takes a part back.
async function refresh(column, query = {}) {
  const url = new URL(location);
  const list = column ? column.replace(/\.?[^.]*$/, "") : $("#sheet")?.dataset.list;
  if ($("#sheet") && list !== $("#sheet").dataset.list) query = { search: null, empty: null, sort: null, start: null };
  for (const [name, value] of Object.entries(query)) value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  if ($("#sheet")) url.searchParams.set("template", $("#sheet").dataset.template);
  if ($("#sheet")) url.searchParams.set("list", list);
  for (const name of ["asked", "gap"]) url.searchParams.delete(name);
  const fresh = new DOMParser().parseFromString(await (await request(url)).text(), "text/html");
  history.replaceState(history.state, "", url);
  const focused = document.activeElement.getAttribute("href");
  const restore = grid.remember();
  for (const part of $$("[data-part]")) {
    const { scrollTop } = part;
    const replacement = fresh.getElementById(part.id);
    part.replaceWith(replacement);
    replacement.scrollTop = scrollTop;
  }
  $$("a").find((link) => focused && link.getAttribute("href") === focused)?.focus();
  restore(column);
  example.update();
  completePage();
}

// Grades take time, so a page first comes without those that are not known yet.
let gradeTimer;
function completePage() {
  clearTimeout(gradeTimer);
  if ($("[data-incomplete]")) gradeTimer = setTimeout(() => inTurn(refresh), 50);
  const slot = $("#grade[data-from]");
  const fill = async () => (slot.innerHTML = await (await request(slot.dataset.from)).text());
  if (slot) gradeTimer = setTimeout(() => fill().catch((problem) => say(problem.message, "error")), 1000);
}

// Asks the server to read on in the table's pages. It also shows when a crawl has stored more, or the review has ended.
async function pulse() {
  const sheet = $("#sheet[data-reading]")?.dataset;
  const news = await (await request(address("/pulse", sheet ? { template: sheet.template } : {}))).json();
  $("#stale").hidden = !news.stale;
  if (sheet && $("#read")) $("#read").textContent = news.pages.toLocaleString("en");
  const isShort = sheet && Number(sheet.matching) < Number(sheet.start) + Number(sheet.size);
  if (sheet && (news.done || isShort) && !queued && !document.activeElement.matches("#sheet input, #whole") && !$(".menu[open]")) {
    inTurn(async () => {
      const message = $("#message");
      await refresh();
      $("#message").replaceWith(message);
    });
  }
  setTimeout(beat, sheet && !news.done ? 100 : sheet ? 500 : 3000);
}

function beat() {
  pulse().catch((problem) => say(problem.message, "error"));
}

async function download(link) {
  say("Writing the tables…");
  const response = await request(link.href);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say(`Downloaded ${name}.`);
}

// The table

const grid = {
  row: 1, // 0 is the heading
  column: 1, // 0 has the rows' numbers

  get table() { return $("#sheet table"); },
  get cell() { return this.table?.rows[this.row]?.cells[this.column]; },
  get heading() { return this.table?.rows[0].cells[this.column]; },
  get path() { return this.heading?.dataset.column; },
  get record() { return this.table?.rows[Math.max(this.row, 1)]?.dataset; },

  indexOf(path) {
    return $$("#sheet [data-type]").find((heading) => heading.dataset.column === path)?.cellIndex;
  },

  choose(row, column = this.column, focus = true) {
    if (!this.table) return stored.clear();
    this.row = Math.max(0, Math.min(row, this.table.rows.length - 1));
    this.column = Math.min(Math.max(1, column), this.table.rows[0].cells.length - 1);
    for (const old of $$(".chosen, [aria-selected]", this.table)) {
      old.classList.remove("chosen");
      old.removeAttribute("aria-selected");
      old.removeAttribute("tabindex");
    }
    this.heading.classList.add("chosen");
    if ((this.indexOf(example.field) ?? this.column) !== this.column) example.close();
    if (this.row) this.cell.parentElement.classList.add("chosen");
    this.cell.setAttribute("aria-selected", "true");
    this.cell.tabIndex = 0;
    $("#whole").textContent = this.cell.textContent.trim().replace(/\s+/g, " ");
    history.replaceState({ row: this.row, column: this.path }, "");
    if (focus) this.cell.focus({ preventScroll: true });
    const { scrollTop } = $(".cells");
    this.cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (!this.row) $(".cells").scrollTop = scrollTop;
    stored.show();
  },

  // Return a function that goes back to this place after the table was replaced.
  remember() {
    const { scrollLeft = 0, scrollTop = 0 } = $(".cells") ?? {};
    const [path, page, list, everywhere] = [this.path, this.record?.page, $("#sheet")?.dataset.list, $("#everywhere")?.checked];
    return (column) => {
      if (!$("#sheet")) return;
      stored.forgetSources();
      $(".cells")?.scrollTo(scrollLeft, scrollTop);
      if ($("#everywhere")) $("#everywhere").checked = everywhere;
      const samePage = $(`#sheet tr[data-page="${page}"]`)?.rowIndex ?? 1;
      const row = list === $("#sheet").dataset.list ? this.row : samePage;
      this.choose(row, this.indexOf(column ?? path) ?? this.column, !example.form.contains(document.activeElement));
    };
  },

  // Choose the next place for which `test` holds, going round.
  seek(count, start, test, go) {
    const places = Array.from({ length: count - 1 }, (_, step) => ((start + step) % (count - 1)) + 1);
    const found = places.find(test);
    if (found) go(found);
    return found;
  },

  nextEmpty(column = this.column) {
    const { rows } = this.table;
    return this.seek(rows.length, this.row, (row) => !rows[row].cells[column].textContent, (row) => this.choose(row, column));
  },

  // Show other rows of this table, from the first on unless `start` is given.
  async show(query) {
    await refresh(undefined, { start: null, ...query });
    this.choose(1);
  },

  turn(step) {
    const { start, size } = $("#sheet").dataset;
    return this.show({ start: Math.max(Number(start) + step * size, 0) });
  },

  get name() { return this.path?.slice(example.prefix.length); },

  sort() {
    const order = this.heading.ariaSort;
    return this.show({ sort: order === "descending" ? null : this.name, descending: order === "ascending" && "1" });
  },

  // The column's next empty cell, be it among these rows or not. Returns whether there is one.
  // With `isKnown` there is one, perhaps on a page that is still to be read.
  async findEmpty(column = this.column, isKnown = false) {
    if (this.nextEmpty(column)) return true;
    this.choose(this.row, column);
    if (!Number(this.heading.dataset.gaps) && !(isKnown && $("#sheet[data-reading]"))) return false;
    await this.show({ empty: this.name, search: null });
    return true;
  },

  nextDoubt() {
    const { cells } = this.table.rows[0];
    this.seek(cells.length, this.column, (at) => cells[at].matches(".doubtful"), (at) => this.choose(this.row, at));
  },

  edit(action, values = {}) {
    const everywhere = Boolean(values.field && $("#everywhere")?.checked && action !== "keep");
    return post("/edit", { template: $("#sheet").dataset.template, action, everywhere, ...values });
  },

  rename() {
    const [field, label] = [this.path, $(".name", this.heading)];
    if (!field || label.hidden) return;
    const input = Object.assign(document.createElement("input"), { value: label.textContent, ariaLabel: "New name", spellcheck: false });
    const close = () => { label.hidden = false; input.onblur = null; input.remove(); };
    label.hidden = true;
    label.after(input);
    input.focus({ preventScroll: true });
    input.select();
    // What was typed counts however the box is left, but for Escape.
    const finish = (keeps) => {
      const name = input.value;
      close();
      if (keeps && name !== label.textContent) inTurn(() => this.edit("rename", { field, name }));
    };
    input.onblur = () => finish(true);
    input.onkeydown = (event) => {
      if (["Enter", "Tab", "Escape"].includes(event.key) || (event.key === "s" && (event.ctrlKey || event.metaKey))) {
        event.preventDefault();
        finish(event.key !== "Escape");
        this.choose(this.row);
        if (event.key === "s") commands.save();
      }
      event.stopPropagation();
    };
  },

  // A cell that stands for a list of records leads to that list's table.
  async openList() {
    const link = $$(".tabs a.list").find((tab) => tab.textContent === this.path);
    if (link) await refresh(`${this.path}.`);
  },
};

// The stored page

const stored = {
  id: null,
  sources: null, // a promise of the elements of each cell in this page's rows

  get frame() { return $("#page"); },
  get document() { return this.frame.contentDocument; },

  forgetSources() { this.sources = null; },

  clear() {
    this.id = null;
    $("#address").textContent = "";
    this.frame?.contentWindow.location.replace("about:blank");
  },

  show() {
    const { template, list } = $("#sheet").dataset;
    const record = grid.record;
    if (!record) return;
    if (record.page !== this.id) {
      this.id = record.page;
      this.sources = null;
      example.pick(null);
      $("#address").textContent = record.url;
      if (/^https?:/.test(record.url)) $("#address").href = record.url;
      this.frame.contentWindow.location.replace(address("/page", { template, id: this.id }));
    } else {
      this.sources ??= request(address("/sources", { template, list, id: this.id })).then((response) => response.json());
      this.mark().catch((problem) => say(problem.message, "error"));
    }
  },

  async mark() {
    const sources = this.sources;
    const rows = await sources;
    if (sources !== this.sources || !this.document.body) return;
    const own = rows[grid.record.record] ?? {};
    const elements = (numbers = []) => numbers.map((n) => $(`[data-n="${n}"]`, this.document)).filter(Boolean);
    for (const old of $$("[data-mark]", this.document)) old.removeAttribute("data-mark");
    for (const element of elements(Object.values(own).flatMap((cell) => cell.places))) element.dataset.mark = "field";
    const chosen = grid.row ? elements(own[grid.path]?.places) : [];
    for (const element of chosen) {
      element.dataset.mark = "source";
      for (let folded = element; (folded = folded.parentElement?.closest("details")); ) folded.open = true;
    }
    if (chosen.length && !example.picked) this.reveal(chosen[0]);
    const cell = grid.row ? own[grid.path] : null;
    if (cell?.text) $("#whole").textContent = cell.text;
    $("#source").textContent = !cell?.text || chosen.length ? "" : cell.is_embedded ? "From the page's embedded data" : "From a part that this copy lacks";
  },

  reveal(element) {
    const { top, bottom } = element.getBoundingClientRect();
    const view = this.frame.contentWindow;
    if (top < 0 || bottom > view.innerHeight) view.scrollBy(0, top - view.innerHeight / 3);
  },

  // The frame runs no script of its own. These handlers are ours, and run here.
  loaded() {
    if (!this.id || !this.document.body?.childNodes.length) return;
    this.document.addEventListener("mouseover", (event) => {
      $("[data-hover]", this.document)?.removeAttribute("data-hover");
      event.target.closest("[data-n]")?.setAttribute("data-hover", "");
    });
    this.document.documentElement.addEventListener("mouseleave", () => $("[data-hover]", this.document)?.removeAttribute("data-hover"));
    this.document.addEventListener("click", (event) => {
      const element = event.target.closest("[data-n]");
      if (element && !event.target.closest("summary")) example.clicked(element, this.choicesAt(element, event));
    });
    this.document.addEventListener("keydown", onKey);
    this.show();
  },

  // What a click may mean, the likeliest first.
  choicesAt(element, event) {
    const tidy = (text) => text.replace(/\s+/g, " ").trim();
    const whole = tidy(element.innerText);
    const selection = this.document.getSelection();
    const { startContainer, startOffset } = (event && this.document.caretRangeFromPoint?.(event.clientX, event.clientY)) ?? {};
    const caret = startContainer?.parentNode === element && startContainer.nodeType === Node.TEXT_NODE ? startContainer : null;
    const own = caret ? tidy(caret.data) : whole;
    const word = caret && [...caret.data.matchAll(/\S*[^\s.,;:]/g)].findLast((found) => found.index <= startOffset)?.[0];
    const isLabel = /[:：]$/.test(own) && whole.startsWith(own) && whole !== own;
    const unlabelled = (isLabel ? whole : own).replace(/^[^:：]{0,40}(:\s+|：\s*|^:)(?=\S)/, "");
    const followsLabel = unlabelled !== own || /:\s*$/.test(caret?.previousSibling?.textContent ?? "");
    const choices = [{ label: "Text", value: whole, whole: true }];
    if (unlabelled !== whole) choices[followsLabel && element.tagName !== "H1" ? "unshift" : "push"]({ label: "Part", value: unlabelled });
    if (word && word !== unlabelled && word !== whole) choices.push({ label: `“${word.slice(0, 20)}”`, value: word });
    if (event && !selection.isCollapsed) choices.unshift({ label: "Selection", value: tidy(selection.toString()) });
    for (const [label, selector] of [["Image", "img[data-address]"], ["Link", "a[data-address]"]]) {
      const holder = element.closest(selector);
      if (holder) choices.push({ label, value: holder.dataset.address, element: holder });
    }
    return choices.filter((choice) => choice.value).map((choice) => ({ element, ...choice }));
  },
};

// Teaching by example

const example = {
  picked: null, // the choice whose value is in the form
  field: null, // the column that is being taught: a click on the page is then an example at once
  isNew: false, // the name is for a column that must not exist yet
  sent: "", // the value that was sent for the picked element: another reading of it amends that example

  get form() { return $("#example"); },
  get inputs() { return this.form.elements; },
  get prefix() { return $("#sheet").dataset.list.replace(/.$/, "$&."); },

  // This row has its example, so a click on another element of its page is not meant to replace that.
  get isDone() { return this.taught === `${grid.record.page} ${grid.record.record}` && !this.inputs.several.checked && !this.inputs.rejected.checked; },

  open(field = null) {
    this.taught = null;
    this.form.reset();
    this.form.hidden = false;
    this.field = field;
    this.isNew = !field;
    this.pick(null);
    this.inputs.field.value = field?.slice(this.prefix.length) ?? "";
    this.update();
    this.inputs.value.focus();
  },

  close() {
    this.form.hidden = true;
    this.field = null;
    this.pick(null);
  },

  update() {
    if (!this.form) return;
    if (!grid.table || (this.field && !this.field.startsWith(this.prefix))) this.close();
    const name = this.field?.slice(this.prefix.length);
    if (name) this.inputs.field.value = name;
    $("#task").textContent = name ? `Click the value of ${name} where a row lacks it or has it wrong` : "Make a column of this value";
    this.inputs.field.readOnly = Boolean(this.field);
    $("#as-records").hidden = Boolean(this.prefix || this.field);
    $("#as-several").hidden = Boolean(this.prefix || !this.field);
    $("#no-value").hidden = !grid.indexOf(this.field) || Boolean(this.prefix);
    $("#as-rejected").hidden = !grid.indexOf(this.field);
    $("#absent").hidden = !this.field;
    this.inputs.list.hidden = !(this.inputs.list.required = this.inputs.records.checked && !this.field);
  },

  pick(choice, choices = []) {
    this.picked = choice;
    $("[data-picked]", stored.document)?.removeAttribute("data-picked");
    choice?.element.setAttribute("data-picked", "");
    this.inputs.value.value = choice?.value ?? "";
    if (!choice) this.sent = "";
    const chip = (label, pressed, onclick) =>
      Object.assign(document.createElement("button"), { type: "button", textContent: label, ariaPressed: pressed, onclick });
    const take = (other, others) => { this.pick(other, others); this.proceed(); };
    const wider = choice?.element.parentElement.closest("[data-n]");
    $("#choices").replaceChildren(
      ...(choices.length > 1 ? choices : []).map((other) => chip(other.label, other === choice, () => take(other, choices))),
      ...(wider?.innerText.trim() ? [chip("Wider", null, () => { const all = stored.choicesAt(wider); take(all.find((one) => one.whole), all); })] : []),
    );
  },

  clicked(element, choices) {
    if (!choices.length) return;
    if (this.form.hidden || this.isDone) this.open();
    this.sent = "";
    this.pick(choices[0], choices);
    stored.reveal(element);
    this.proceed();
  },

  // With a name the value is tried at once. Without one, that is the next thing to type.
  proceed() {
    if (this.field && this.inputs.field.value) this.submit();
    else this.inputs.field.focus();
  },

  submit(value = this.inputs.value.value) {
    const { field, records, list, several, rejected } = this.inputs;
    const [picked, page] = [value ? this.picked : null, stored.id];
    const place = records.checked && !this.field ? { new_list: list.value } : { list: $("#sheet").dataset.list };
    inTurn(async () => {
      const { template } = $("#sheet").dataset;
      const whole = Boolean(picked?.whole) && value === picked.value;
      const node = picked?.value.includes(value) ? picked.element.dataset.n : null;
      const flags = { whole, new: this.isNew, several: several.checked, rejected: rejected.checked && Boolean(value) };
      await post("/teach", { template, ...place, field: field.value, page, value, node, amends: this.sent || null, ...flags });
      this.sent = picked && stored.id === page ? value : "";
      this.taught = stored.id === page && grid.record ? `${page} ${grid.record.record}` : null;
      grid.choose(grid.row);
    });
  },
};

// Buttons and keys

function follow(links, step) {
  links[links.findIndex((link) => link.ariaCurrent) + step]?.click();
}

const commands = {
  save: () => inTurn(async () => {
    if (!$("#status.unsaved")) return;
    await post("/save").catch(async (problem) => { await refresh(); throw problem; });
    if (example.form) example.close();
  }),
  undo: () => inTurn(async () => { await post("/undo"); example.taught = null; }),
  redo: () => inTurn(() => post("/redo")),
  load: () => inTurn(async () => { await post("/load"); location.reload(); }),
  help: () => $("#help").showModal(),
  rename: () => inTurn(() => grid.rename()),
  drop: (_, event) => event?.detail > 1 || inTurn(() => grid.path && grid.edit("drop", { field: grid.path })),
  keep: (button) => inTurn(() => grid.edit("keep", { field: button.dataset.column })),
  dropTemplate: () => inTurn(() => grid.edit("drop")),
  keepTemplate: () => inTurn(() => grid.edit("keep")),
  correct: () => (grid.heading.dataset.type === "table" ? inTurn(() => grid.openList()) : example.open(grid.path)),
  add: () => example.open(),
  noValue: () => example.submit(""),
  cancel: () => { example.close(); grid.choose(grid.row); },
  absent: () => inTurn(async () => {
    await post("/absent", { template: $("#sheet").dataset.template, list: $("#sheet").dataset.list, field: example.inputs.field.value });
    example.close();
  }),
  nextEmpty: (button) => inTurn(async () => (await grid.findEmpty(grid.indexOf(button?.dataset.column))) || say("No cell of this column is empty.")),
  showEmpty: () => inTurn(() => grid.show({ empty: grid.name })),
  showAll: () => inTurn(() => grid.show({ empty: null })),
  sort: () => inTurn(() => grid.sort()),
  previousRows: () => inTurn(() => grid.turn(-1)),
  nextRows: () => inTurn(() => grid.turn(1)),
  nextDoubt: () => grid.nextDoubt(),
};

const tableKeys = {
  ArrowUp: () => grid.choose(grid.row - 1),
  ArrowDown: () => grid.choose(grid.row + 1),
  ArrowLeft: () => grid.choose(grid.row, grid.column - 1),
  ArrowRight: () => grid.choose(grid.row, grid.column + 1),
  PageUp: () => grid.choose(Math.max(grid.row - 15, 1)),
  PageDown: () => grid.choose(grid.row + 15),
  Home: () => grid.choose(grid.row, 1),
  End: () => grid.choose(grid.row, Infinity),
  F2: commands.rename,
  Delete: commands.drop,
  Backspace: commands.drop,
  e: commands.correct,
  n: commands.add,
  g: commands.nextEmpty,
  s: commands.sort,
  v: () => $("#whole").focus(),
  "/": () => $("#search").select(),
};

const pageKeys = {
  "?": commands.help,
  "[": () => follow($$(".tabs a"), -1),
  "]": () => follow($$(".tabs a"), 1),
  ",": () => $("#previous-site")?.click(),
  ".": () => $("#next-site")?.click(),
};

function commandFor(event) {
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey) return { s: commands.save, ...(isTyping || { z: commands.undo, y: commands.redo, Z: commands.redo }) }[event.key];
  if (event.altKey || $("dialog[open]")) return null;
  if (event.key === "Escape") return $(".menu[open]") ? closeMenus : example.form && commands.cancel;
  if (event.key === "Enter" && event.target.id === "search") return () => inTurn(() => grid.show({ search: event.target.value }));
  if (isTyping || event.target.id === "whole") return null;
  if (event.key === "Enter" && event.target === grid.cell) return grid.row ? commands.correct : commands.rename;
  return pageKeys[event.key] ?? (grid.table && !$(".menu[open]") ? tableKeys[event.key] : null);
}

function onKey(event) {
  const command = commandFor(event);
  if (!command) return;
  event.preventDefault();
  command();
}

function closeMenus(but) {
  for (const menu of $$(".menu[open]")) menu.open = menu === but;
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  const [button, link, cell] = ["[data-do]", "#downloads a", ".cells th, .cells td"].map((one) => event.target.closest(one));
  closeMenus(link ? null : event.target.closest(".menu"));
  if (button) commands[button.dataset.do](button, event);
  if (cell && !event.target.matches("input")) {
    grid.choose(cell.parentElement.rowIndex, cell.cellIndex || grid.column);
  }
  if (link) {
    event.preventDefault();
    download(link).catch((problem) => say(problem.message, "error"));
  }
});
document.addEventListener("dblclick", (event) => {
  if (event.target.closest(".cells thead th")) commands.rename();
  else if (event.target.closest(".cells td")) commands.correct();
});
document.addEventListener("submit", (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  if (event.target === example.form) example.submit();
  else inTurn(() => post("/ask", { fields: $("#fields").value }));
});

if ($("#sheet")) {
  stored.frame.addEventListener("load", () => stored.loaded());
  example.form.addEventListener("change", (event) => event.target.name === "records" && example.update());
  const { asked, askedName } = $("#sheet").dataset;
  const [column, isGap] = [grid.indexOf(asked), new URLSearchParams(location.search).has("gap")];
  grid.choose(history.state?.row ?? 1, column ?? grid.indexOf(history.state?.column) ?? 1);
  if (asked) inTurn(async () => (!column || (await grid.findEmpty(column, isGap))) && example.open(column ? asked : example.prefix + askedName));
}
completePage();
setTimeout(beat, 100);
