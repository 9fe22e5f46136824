// biome-ignore-all lint/performance/useDomNodeTextContent: the model is given only the text that a person sees
// Runs in a world of its own, whose globals the page's scripts can't see or change.
globalThis.belay ??= (() => {
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, [onclick], [contenteditable=''], [contenteditable=true], " +
    "[role=button], [role=link], [role=tab], [role=menuitem], [role=option], [role=checkbox], [role=switch]";
  const NOT_TYPED_IN = ["button", "checkbox", "file", "image", "radio", "reset", "submit"];
  const SET_WHOLE = ["color", "date", "datetime-local", "month", "range", "time", "week"];
  const MAX_CHOICES = 10;
  // A control keeps its number for as long as the page lasts.
  const numbers = new WeakMap();
  const controls = [];

  const short = (text, length = 200) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, length).toWellFormed();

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

  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
  // Markup decides where the spaces fall, and styles the case.
  const squeezed = (text) => (text ?? "").replace(/\s+/g, "").toLowerCase();

  // Those in open shadow roots and in frames of the same origin too.
  function everyElement(root = document, found = []) {
    for (const element of root.querySelectorAll("*")) {
      found.push(element);
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) everyElement(inner, found);
    }
    return found;
  }

  function labelsOf(element, wanted) {
    const text = squeezed(element.textContent).includes(wanted) ? (element.innerText ?? element.textContent) : "";
    const caption = NOT_TYPED_IN.includes(element.type) ? element.value : "";
    const names = ["aria-label", "placeholder", "title", "alt"].map((name) => element.getAttribute(name));
    return [text, caption, ...names].map(squeezed);
  }

  // The innermost elements with all of this text, or else with it as a part. Controls come before the rest.
  function withText(elements, text) {
    const wanted = squeezed(text);
    const holders = elements.filter((element) => labelsOf(element, wanted).some((label) => label.includes(wanted)));
    const whole = holders.filter((element) => labelsOf(element, wanted).includes(wanted));
    const found = whole.length ? whole : holders;
    const outer = new Set();
    for (const element of found) {
      for (let up = element.parentElement; up && !outer.has(up); up = up.parentElement) outer.add(up);
    }
    const innermost = found.filter((element) => !outer.has(element));
    const inControls = innermost.filter((element) => element.closest(CONTROLS));
    return inControls.length ? inControls : innermost;
  }

  function matching({ selector, text }) {
    const name = [selector, text].flatMap((part) => (part ? JSON.stringify(short(part)) : [])).join(" with ");
    try {
      document.querySelector(selector ?? "*");
    } catch {
      return { problem: `${JSON.stringify(short(selector))} is no CSS selector. To go by text, give \`text\`` };
    }
    const all = everyElement().filter((element) => element.matches(selector ?? "body *"));
    const shown = text ? withText(all.filter(isShown), text) : all.filter(isShown);
    const isOnlyHidden = !shown.length && !text && all.length > 0;
    return { name, shown, isOnlyHidden };
  }

  function onlyMatch(target) {
    const { problem, name, shown, isOnlyHidden } = matching(target);
    if (problem) return { problem };
    if (isOnlyHidden) return { problem: `${name} is hidden. If it shows on hover, \`hover\` over what holds it first` };
    if (!shown.length) return { problem: `Nothing that is visible matches ${name}` };
    if (shown.length === 1) return { element: shown[0], name };
    const beside = (element) => `${describe(element)}in ${JSON.stringify(short(element.parentElement?.innerText, 40))}`;
    const choices = shown.slice(0, MAX_CHOICES).map(beside).join(",");
    return { problem: `${shown.length} elements match ${name}. Give one as \`control\`:${choices}` };
  }

  function focused(root = document) {
    const inner = root.activeElement?.shadowRoot ?? root.activeElement?.contentDocument;
    return inner?.activeElement ? focused(inner) : root.activeElement;
  }

  // Gives the element and a name for it, or a problem.
  function find(target) {
    const or = (element, name, problem) => (element?.isConnected ? { element, name } : { problem });
    const { by, number, x, y } = target;
    if (by === "matching") return onlyMatch(target);
    if (by === "focused") return or(focused(), "The element with the focus", "Nothing has the focus");
    if (by === "point") {
      const outside = `${x}, ${y} is outside the viewport of ${innerWidth} by ${innerHeight}`;
      return or(document.elementFromPoint(x, y), `The element at ${x}, ${y}`, outside);
    }
    return or(controls[number - 1]?.deref(), `Control ${number}`, `The page has no control ${number}`);
  }

  function shows(target) {
    if (target.by !== "matching") {
      const { element } = find(target);
      return { isShown: Boolean(element) && isShown(element) };
    }
    const { problem, shown } = matching(target);
    return problem ? { problem } : { isShown: shown.length > 0 };
  }

  function withElement(target, act) {
    const { element, name, problem } = find(target);
    if (problem) return { problem };
    return element.disabled ? { problem: `${name} is disabled` } : act(element, name);
  }

  function middleOf(element) {
    const box = element.getClientRects()[0];
    return [box.left + box.width / 2, box.top + box.height / 2];
  }

  function aim(target, isClick) {
    const { element, name, problem } = find(target);
    if (problem) return { problem };
    if (isClick && element.closest(":is(button, input, select, textarea):disabled")) {
      return { problem: `${name} is disabled` };
    }
    const link = element.closest("a[href]");
    if (isClick && link && !/^(https?|javascript):$/.test(link.protocol ?? "http:")) {
      return { problem: `${name} leads to ${short(link.href)}, which is not http(s)` };
    }
    if (target.by === "point") return { x: target.x, y: target.y };
    if (!element.getClientRects().length) return { problem: `${name} is hidden` };
    // Scrolling would take the pointer off whatever it holds open.
    const isInReach = element.contains(element.getRootNode().elementFromPoint(...middleOf(element)));
    if (!isInReach || element.ownerDocument !== document) {
      element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    }
    let [x, y] = middleOf(element);
    for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
      const frame = view.frameElement.getBoundingClientRect();
      [x, y] = [x + frame.left + view.frameElement.clientLeft, y + frame.top + view.frameElement.clientTop];
    }
    return { x, y };
  }

  const focus = (target) =>
    withElement(target, (element) => {
      element.focus();
      return {};
    });

  // Readies a field so that typing replaces its value. Those that take no typing are set here.
  const fill = (target, text) =>
    withElement(target, (element, name) => {
      element.focus();
      if (element.localName === "select") {
        const option = [...element.options].find(({ label, value }) => label === text || value === text);
        if (!option) return { problem: `${name} has only these options: ${options(element)}` };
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
        return { problem: `${name} takes no text` };
      }
      for (const kind of ["input", "change"]) element.dispatchEvent(new Event(kind, { bubbles: true }));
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

  return { read, shows, aim, focus, fill, scroll };
})();
