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

  // The length of the page's own text, and a number that changes when the page does.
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
    return [document.body ? own(document.body) : 0, mark];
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

  click(number) {
    this.controls()[number]?.click();
  },

  hasList() {
    return this.lists().length > 0;
  },

  // The window, and the largest element that scrolls.
  panes() {
    const scrolls = (one) =>
      one.scrollHeight > one.clientHeight + 50 && /auto|scroll/.test(getComputedStyle(one).overflowY);
    const panes = this.elements().filter((one) => !one.matches("textarea, select, pre") && scrolls(one));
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
