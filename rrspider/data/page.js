// What the crawler asks of a page in the browser. It is evaluated anew for each question, and leaves nothing behind.
({
  // The child nodes as they are shown: an open shadow root in place of its host's, and a slot's assigned nodes.
  children(node) {
    const assigned = node.nodeName === "SLOT" ? node.assignedNodes() : [];
    return assigned.length ? assigned : [...(node.shadowRoot ?? node).childNodes];
  },

  elements(node = document.body, found = []) {
    for (const child of node ? this.children(node) : []) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        found.push(child);
        this.elements(child, found);
      }
    }
    return found;
  },

  // The length of the page's own text, a number that changes when the page does, and whether it says that it is busy.
  measure() {
    let mark = 0;
    const own = (node) => {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = node.data.trim();
        mark = (mark * 31 + text.length + (text.charCodeAt(text.length - 1) || 0)) | 0;
        return text.length;
      }
      mark = (mark + 1) | 0;
      if (/^(nav|header|footer|noscript|select|script|style)$/i.test(node.nodeName)) return 0;
      return this.children(node).reduce((sum, child) => sum + own(child), 0);
    };
    const length = document.body ? own(document.body) : 0;
    return [length, mark, Number(this.isBusy(length))];
  },

  // No style sheet is loaded, so a spinner that is known only by its class may be a hidden one.
  isBusy(length) {
    const marked = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])";
    const named = ":is([class*=spinner i], [class*=skeleton i], [class*=loading i], [class*=loader i])";
    const shown = (selector) => [...document.querySelectorAll(selector)].some((one) => one.checkVisibility());
    const says = /^(loading|please wait|wird geladen|chargement|cargando|caricamento|laden)\b[^\n]{0,20}$/im;
    return shown(marked) || (length < 40 && (shown(named) || says.test(document.body?.innerText ?? "")));
  },

  // The HTML with open shadow roots in place, and `marker` with its number in place of each of these frames.
  // Null if there is neither. Of a frame itself: its body's content, with absolute URLs.
  html(frames, marker, isFrame) {
    if (!isFrame && !frames.length && !this.elements().some((element) => element.shadowRoot)) return null;
    const inert = document.implementation.createHTMLDocument("");
    const copy = (node) => {
      if (frames.includes(node)) {
        return Object.assign(inert.createElement("div"), { textContent: `${marker}${frames.indexOf(node)};` });
      }
      const clone = node.nodeName === "SLOT" ? inert.createDocumentFragment() : inert.importNode(node, false);
      if (node.nodeType === Node.ELEMENT_NODE) {
        for (const child of this.children(node)) clone.append(copy(child));
        for (const name of isFrame ? ["href", "src"] : []) {
          if (node.hasAttribute(name) && typeof node[name] === "string") clone.setAttribute(name, node[name]);
        }
      }
      return clone;
    };
    if (isFrame) return document.body ? copy(document.body).innerHTML : "";
    return "<!DOCTYPE html>" + copy(document.documentElement).outerHTML;
  },

  // The elements outside menus that have several children of one tag, each with text.
  lists() {
    const isList = (one) => {
      const rows = [...one.children].filter((row) => row.nodeName === one.children[1].nodeName);
      const isRow = (row) => row.shadowRoot || (row.textContent.trim().length > 8 && !row.matches("p, script"));
      return rows.filter(isRow).length >= 3 && !one.closest("nav, header, footer, select");
    };
    return this.elements().filter((one) => one.childElementCount >= 3 && isList(one));
  },

  // The visible, enabled buttons, and links that lead nowhere. Those of a form that is to be filled in are left out.
  controls() {
    const leadsNowhere = (link) => /^(#.*|javascript:.*|)$/i.test((link.getAttribute("href") ?? "").trim());
    const buttons = "button, input[type=button], [role=button], [onclick], [class*=load-more i], [class*=loadmore i]";
    const submits = (one) => one.type === "submit" && one.form?.querySelector("input:not([type=hidden]), textarea");
    const isUsable = (one) =>
      one.checkVisibility() && !one.closest("[disabled], [aria-disabled=true], .disabled") &&
      !one.querySelector("button, a") && !submits(one);
    return this.elements().filter((one) => (one.matches("a") ? leadsNowhere(one) : one.matches(buttons)) && isUsable(one));
  },

  // For each control: its text, what describes it, the names of it and its ancestors, the text beside it, and whether
  // it belongs to a list and to nothing that is to be filled in.
  describe() {
    const lists = this.lists().filter((list) => !list.querySelector("label"));
    const asks = "input:is([type=password], [type=file], [type=email], [required], :checked), textarea";
    const isOfList = (one) => {
      for (let node = one.parentElement, depth = 0; node && depth < 8; node = node.parentElement, depth++) {
        const list = lists.find((list) => node.contains(list));
        if ((node.matches("form") || !list) && node.querySelector(asks)) return false;
        if (list) return true;
      }
      return false;
    };
    return this.controls().map((one) => {
      const names = [];
      for (let node = one, depth = 0; node && depth < 4; node = node.parentElement, depth++) {
        names.push(node.id, node.getAttribute("class"), node.getAttribute("aria-label"), node.getAttribute("role"));
      }
      const described = one.getAttribute("aria-label") ?? one.getAttribute("title") ?? "";
      const beside = (one.closest("li")?.parentElement ?? one.parentElement)?.innerText ?? "";
      return [(one.innerText || one.value || "").slice(0, 80), described, names.join(" "), beside.slice(-300), isOfList(one)];
    });
  },

  // A grid that stayed at its end would not draw the first rows of its next page.
  click(number, fromTop) {
    this.controls()[number]?.click();
    for (const pane of fromTop ? this.lists().flatMap((list) => this.panesAround(list)) : []) pane.scrollTop = 0;
  },

  hasList() {
    return this.lists().length > 0;
  },

  // Gives a grid that draws only the columns in view the room for all. Returns whether there was one.
  widen() {
    const grids = "[role=grid], [role=treegrid], [role=table]";
    const isCut = (one) => one.clientWidth > 200 && one.scrollWidth > one.clientWidth + 20;
    const panes = [...document.querySelectorAll(`:is(${grids}), :is(${grids}) > *, :is(${grids}) > * > *`)];
    const cut = [...panes, ...this.lists().flatMap((list) => this.panesAround(list))]
      .filter((one) => isCut(one) && getComputedStyle(one).overflowX !== "visible" && one.querySelector("[role=row]"));
    for (const [pane, more] of cut.map((one) => [one, one.scrollWidth - one.clientWidth + 50])) {
      const around = [];
      for (let node = pane; node; node = node.parentElement) around.push([node, node.offsetWidth + more]);
      for (const [node, width] of around) node.style.setProperty("min-width", `${width}px`, "important");
    }
    return cut.length > 0;
  },

  panesAround(list) {
    const found = [];
    for (let node = list; node && node !== document.body; node = node.parentElement) {
      if (/auto|scroll/.test(getComputedStyle(node).overflow)) found.push(node);
    }
    return found;
  },

  // Whether a list has rows below the end of a pane of its own.
  hasRowsOutOfView() {
    const hasMore = (pane) => pane.scrollTop + pane.clientHeight < pane.scrollHeight - 2 && this.scrolls(pane);
    return this.lists().some((list) => this.panesAround(list).some(hasMore));
  },

  // The rows of the list with the most text, if they are records that have no link.
  unlinkedRows() {
    const list = this.lists().sort((a, b) => b.textContent.length - a.textContent.length)[0];
    const isHeader = (row) => row.querySelector("th, dt, [role=columnheader]") || row.matches("dt");
    const rows = [...(list?.children ?? [])].filter((row) => row.textContent.trim() && !isHeader(row));
    const links = "a[href]:not([href^='#'], [href^=javascript])";
    const linked = rows.filter((row) => row.matches(links) || row.querySelector(links));
    return rows.length >= 5 && 2 * linked.length < rows.length && !list.closest("form") ? rows : [];
  },

  hasUnlinkedRows() {
    return this.unlinkedRows().length > 0;
  },

  // Clicks each row's own text, or its button for details, and keeps the page from leaving.
  // Returns each row's text with its target, and whether a router took the list away all the same.
  async openRows() {
    const [rows, open, found] = [this.unlinkedRows(), window.open, []];
    const texts = rows.map((row) => row.textContent);
    let target;
    const note = (url) => {
      const next = new URL(url, location.href).href;
      if (next.split("#")[0] !== location.href.split("#")[0]) target = next;
      return null;
    };
    const stay = (event) => {
      note(event.destination.url);
      if (target) event.preventDefault();
    };
    const partOf = (row) => {
      const parts = [...row.querySelectorAll("*")].filter((one) => !one.childElementCount && one.textContent.trim());
      const opens = (one) => /^(view|details?|open|show|more|read more|view details)$/i.test(one.textContent.trim());
      const isControl = (one) => row.contains(one.closest("button, a, label, select, [role=button]")) && one !== row;
      return parts.find((one) => isControl(one) && opens(one)) ?? parts.find((one) => !isControl(one)) ?? row;
    };
    const until = async (isDone, tries) => {
      do await new Promise((done) => setTimeout(done, 5));
      while (!isDone() && --tries);
    };
    let [shown, hasLeft] = [rows, false];
    window.open = note;
    navigation.addEventListener("navigate", stay);
    for (const [number, text] of texts.entries()) {
      target = null;
      if (shown[number]?.textContent === text) partOf(shown[number]).click();
      await until(() => target, 30);
      if (!target) break;
      found.push([text, target]);
      if (!shown[0].isConnected) {
        hasLeft = true;
        dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
        await until(() => (shown = this.unlinkedRows())[0]?.textContent === texts[0], 400);
      }
    }
    navigation.removeEventListener("navigate", stay);
    window.open = open;
    return [new Set(found.map(([, url]) => url)).size > 1 ? found : [], hasLeft];
  },

  markRows(targets) {
    const byText = new Map(targets);
    for (const row of this.unlinkedRows()) {
      if (byText.has(row.textContent)) row.setAttribute("data-href", byText.get(row.textContent));
    }
  },

  scrolls(one) {
    return one.scrollHeight > one.clientHeight + 50 && /auto|scroll/.test(getComputedStyle(one).overflowY);
  },

  // The window, and the largest element that scrolls.
  panes() {
    const panes = this.elements().filter((one) => !one.matches("textarea, select, pre") && this.scrolls(one));
    return [document.scrollingElement, panes.sort((a, b) => b.scrollHeight - a.scrollHeight)[0]].filter(Boolean);
  },

  height() {
    return this.panes().reduce((sum, pane) => sum + pane.scrollHeight, 0);
  },

  canScroll() {
    return this.panes().some((pane) => pane.scrollTop + pane.clientHeight < pane.scrollHeight - 2);
  },

  // Scrolls a screen at a time, so that no recycled row is missed, until the page changes or ends.
  // Returns whether it moved.
  async scroll(milliseconds) {
    const [panes, mark, until] = [this.panes(), this.measure()[1], performance.now() + milliseconds];
    let moved = false;
    while (this.measure()[1] === mark && performance.now() < until) {
      const moving = panes.filter((pane) => {
        const before = pane.scrollTop;
        pane.scrollTo({ top: before + 0.9 * Math.min(pane.clientHeight, innerHeight), behavior: "instant" });
        return pane.scrollTop !== before;
      });
      if (!moving.length) {
        // No style sheet is loaded, so a list's own pane may not scroll. Its listeners find it at its end.
        const around = this.lists().flatMap((list) => [list, list.parentElement, list.parentElement?.parentElement]);
        for (const pane of new Set(moved ? around : [...around, window])) pane?.dispatchEvent(new Event("scroll"));
        break;
      }
      moved = true;
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done, 10))));
    }
    return moved;
  },
})
