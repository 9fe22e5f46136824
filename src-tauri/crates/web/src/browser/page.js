// biome-ignore-all lint/performance/useDomNodeTextContent: the model is given only the text that a person sees
// Runs in a world of its own, whose globals the page's scripts can't see or change.
globalThis.belay ??= (() => {
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, [onclick], [contenteditable=''], [contenteditable=true], " +
    "[role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=checkbox], [role=switch]";
  const NOT_TYPED_IN = ["button", "checkbox", "file", "image", "radio", "reset", "submit"];
  const SET_WHOLE = ["color", "date", "datetime-local", "month", "range", "time", "week"];
  // A control keeps its number for as long as the page lasts.
  const numbers = new WeakMap();
  const controls = [];

  const short = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 200).toWellFormed();

  function describe(element) {
    if (!numbers.has(element)) numbers.set(element, controls.push(new WeakRef(element)));
    const { localName: tag, type } = element;
    const isField = ["input", "select", "textarea"].includes(tag);
    const kind = element.role ?? { a: "link", input: `${type} input` }[tag] ?? tag;
    const label = isField ? element.labels?.[0]?.innerText : element.innerText;
    const fallback = element.placeholder || element.title || element.name || element.querySelector("img")?.alt;
    const parts = [numbers.get(element), kind, JSON.stringify(short(element.ariaLabel || label || fallback))];
    if (["checkbox", "radio"].includes(type)) parts.push(element.checked ? "checked" : "unchecked");
    else if (tag === "select") parts.push(`= ${short(element.selectedOptions[0]?.label)}; of ${options(element)}`);
    else if (isField && element.value) parts.push(`= ${type === "password" ? "(hidden)" : short(element.value)}`);
    if (element.disabled) parts.push("disabled");
    return ` [${parts.join(" ")}] `;
  }

  const options = (select) => short([...select.options].map((option) => option.label).join(" | "));

  function childrenOf(element) {
    if (element.localName === "iframe") return element.contentDocument?.body?.childNodes ?? [];
    if (element.assignedNodes?.().length) return element.assignedNodes();
    return (element.shadowRoot ?? element).childNodes;
  }

  // The text from the top of the window downwards, so that scrolling pages through a long one.
  function read(maxLength) {
    let text = "";
    const walk = (node, keepsLines) => {
      if (text.length > maxLength) return;
      if (node.nodeType === Node.TEXT_NODE) text += keepsLines ? node.data : node.data.replace(/\s+/g, " ");
      if (node.nodeType !== Node.ELEMENT_NODE) return;
      const { display, whiteSpace, overflowY } = getComputedStyle(node);
      if (display !== "contents" && !node.checkVisibility({ visibilityProperty: true })) return;
      const { bottom, height } = node.getBoundingClientRect();
      if (bottom < 0 && height > 0 && (overflowY !== "visible" || node.scrollHeight <= height + 1)) return;
      const isInline = /^(inline|contents|table-cell)/.test(display) && node.localName !== "br";
      const edge = isInline ? (display === "table-cell" ? " " : "") : "\n";
      const isControl = node.matches(CONTROLS);
      text += edge + (isControl ? describe(node) : "");
      if (!isControl || node.querySelector(CONTROLS) || node.innerText?.length > 200) {
        for (const child of childrenOf(node)) walk(child, whiteSpace.startsWith("pre"));
      }
      text += edge;
    };
    walk(document.body ?? document.documentElement, false);
    const lines = text.slice(0, maxLength).split("\n");
    return {
      url: location.href,
      title: short(document.title),
      text: lines
        .map((line) => line.trim())
        .filter(Boolean)
        .join("\n")
        .toWellFormed(),
      isCut: text.length > maxLength,
    };
  }

  function withControl(number, act) {
    const element = controls[number - 1]?.deref();
    if (!element?.isConnected) return { problem: `The page has no control ${number}` };
    if (element.disabled) return { problem: `Control ${number} is disabled` };
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return act(element);
  }

  const aim = (number) =>
    withControl(number, (element) => {
      if (element.localName === "a" && !/^(https?|javascript):$/.test(element.protocol ?? "http:")) {
        return { problem: `Control ${number} leads to ${short(element.href)}, which is not http(s)` };
      }
      const box = element.getClientRects()[0];
      if (!box) return { problem: `Control ${number} is hidden` };
      let [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
      for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
        const frame = view.frameElement.getBoundingClientRect();
        [x, y] = [x + frame.left + view.frameElement.clientLeft, y + frame.top + view.frameElement.clientTop];
      }
      return { x, y };
    });

  // Readies a field so that typing replaces its value. Those that take no typing are set here.
  const focus = (number, text) =>
    withControl(number, (element) => {
      element.focus();
      if (element.localName === "select") {
        const option = [...element.options].find(({ label, value }) => label === text || value === text);
        if (!option) return { problem: `Control ${number} has only these options: ${options(element)}` };
        option.selected = true;
      } else if (SET_WHOLE.includes(element.type)) {
        element.value = text;
      } else if (element.isContentEditable) {
        element.ownerDocument.getSelection().selectAllChildren(element);
        return { takesKeys: true };
      } else if (element.select && !element.readOnly && !NOT_TYPED_IN.includes(element.type)) {
        element.select();
        return { takesKeys: true };
      } else {
        return { problem: `Control ${number} takes no text` };
      }
      for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, { bubbles: true }));
      return {};
    });

  // Many apps scroll a pane, not the window.
  function scroll(direction) {
    const by = { top: direction * innerHeight * 0.9, behavior: "instant" };
    for (let pane = document.elementFromPoint(innerWidth / 2, innerHeight / 2); pane; pane = pane.parentElement) {
      const before = pane.scrollTop;
      if (/auto|scroll/.test(getComputedStyle(pane).overflowY)) pane.scrollBy(by);
      if (pane.scrollTop !== before) return {};
    }
    scrollBy(by);
    return {};
  }

  return { read, aim, focus, scroll };
})();
