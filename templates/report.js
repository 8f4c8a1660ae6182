// The page reads without this script. It adds the filters, their addresses, the choice of theme and the memory of ticks.
// An address ends in `#TARGET?text=…&step=…&hide=LEVEL&manual=1`, of which every part is optional.

/**
 * @typedef {object} Filters
 * @property {string} text
 * @property {string} step
 * @property {string[]} hiddenLevels
 * @property {boolean} hidesFixable
 */

/**
 * @template {Element} T
 * @param {new () => T} type
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {T[]}
 */
function all(type, selector, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * @param {string} selector
 * @param {string} text
 * @param {ParentNode} within
 */
function say(selector, text, within = document) {
  for (const element of all(HTMLElement, selector, within)) element.textContent = text;
}

/**
 * `3 places`, or `1 of 3 places` where some are hidden.
 * @param {number} shown
 * @param {number} total
 * @param {string} noun
 */
function share(shown, total, noun) {
  return `${shown < total ? `${shown} of ` : ""}${total} ${noun}${total === 1 ? "" : "s"}`;
}

/**
 * @param {string} noun The class of the things to count.
 * @param {ParentNode} within
 * @returns {[number, number]} How many are shown, and how many there are.
 */
function count(noun, within) {
  const items = all(HTMLElement, `.${noun}`, within);
  return [items.filter((item) => !item.hidden).length, items.length];
}

/**
 * @param {Element} element
 * @param {Filters} filters
 */
function hasText(element, { text }) {
  return text === "" || (element.textContent ?? "").toLowerCase().includes(text.toLowerCase());
}

/**
 * @param {HTMLElement} element
 * @param {Filters} filters
 */
function isInStep(element, { step }) {
  return step === "" || (element.dataset.steps ?? "").split(" ").includes(step);
}

/** @param {HTMLElement} place */
function locate(place) {
  const label = place.querySelector(".file")?.textContent ?? "";
  const colon = label.lastIndexOf(":");
  return { file: label.slice(0, colon), line: Number(label.slice(colon + 1)), isShown: !place.hidden };
}

/**
 * Hides the places that lack the text, unless the change itself has it.
 * @param {HTMLDetailsElement} card
 * @param {Filters} filters
 */
function filterPlaces(card, filters) {
  const passes = isInStep(card, filters) && !filters.hiddenLevels.includes(card.dataset.level ?? "");
  const headings = [...all(HTMLElement, ".title, .id", card), card.parentElement?.firstElementChild];
  const isWanted = headings.some((heading) => heading && hasText(heading, filters));
  /** @type {HTMLElement | undefined} */
  let message;
  for (const element of all(HTMLElement, ".message, .place", card)) {
    if (element.matches(".message")) {
      message = element;
      message.hidden = true;
      continue;
    }
    // A suggestion may name other files.
    const parts = [message, ...element.querySelectorAll(":scope > .file, :scope > pre")];
    const matches = isWanted || parts.some((part) => part && hasText(part, filters));
    element.hidden = !passes || !matches || (filters.hidesFixable && element.matches(".fixable"));
    if (message && !element.hidden) message.hidden = false;
  }
}

/**
 * Shows the first edits that belong to the places that are shown.
 * @param {HTMLElement} fix
 * @param {HTMLElement[]} places Those of the change.
 */
function filterEdits(fix, places) {
  const fixable = places.filter((place) => place.matches(".fixable")).map(locate);
  const byFile = Map.groupBy(fixable, (place) => place.file);
  const showsAll = fixable.every((place) => place.isShown);
  const edits = all(HTMLElement, ".edit", fix);
  const wanted = edits.filter((edit) => {
    const inFile = byFile.get(edit.dataset.file ?? "") ?? [];
    const first = Number(edit.dataset.line);
    const end = first + edit.querySelectorAll(".removed").length;
    const edited = inFile.filter(({ line }) => first <= line && line < end);
    // An edit on no place's line, such as an import, serves the whole file.
    return showsAll || (edited.length > 0 ? edited : inFile).some((place) => place.isShown);
  });
  const shown = new Set(wanted.slice(0, Number(fix.dataset.shown)));
  for (const edit of edits) edit.hidden = !shown.has(edit);
  for (const rest of all(HTMLElement, ".rest", fix)) rest.hidden = shown.size === wanted.length;
  fix.hidden = shown.size === 0;
}

/**
 * @param {HTMLDetailsElement} card
 * @param {Filters} filters
 */
function filterChange(card, filters) {
  filterPlaces(card, filters);
  const places = all(HTMLElement, ".place", card);
  const shown = places.filter((place) => !place.hidden);
  const files = new Set(shown.map((place) => locate(place).file)).size;
  const fixable = shown.filter((place) => place.matches(".fixable")).length;
  const inFiles = files > 1 ? ` in ${files} files` : "";
  const ofThem = fixable === 0 ? "" : `, ${fixable < shown.length ? `${fixable} ` : ""}fixable`;
  say(".extent", share(shown.length, places.length, "place") + inFiles + ofThem, card);
  card.hidden = shown.length === 0;

  for (const more of all(HTMLDetailsElement, ".more", card)) {
    const [folded] = count("place", more);
    more.hidden = folded === 0;
    more.open = folded === shown.length;
    say("summary", `${folded} ${more.open ? "" : "more "}place${folded === 1 ? "" : "s"}`, more);
  }
  for (const fix of all(HTMLElement, ".fix", card)) filterEdits(fix, places);
}

/**
 * @param {Filters} filters
 * @returns {string[]} A phrase for each filter that is set.
 */
function describe({ text, step, hiddenLevels, hidesFixable }) {
  const stepName = all(HTMLOptionElement, "#filters option").find((option) => option.value === step)?.text;
  const phrases = [text && `“${text}”`, step && stepName, ...hiddenLevels.map((level) => `no ${level}s`)];
  return [...phrases, hidesFixable && "nothing fixable"].flatMap((phrase) => phrase || []);
}

/** @param {Filters} filters */
function apply(filters) {
  for (const card of all(HTMLDetailsElement, ".change")) filterChange(card, filters);
  for (const item of all(HTMLElement, ".step, .package, .check")) {
    item.hidden = !isInStep(item, filters) || !hasText(item, filters);
  }
  for (const list of all(HTMLElement, "[data-counts]")) {
    const noun = list.dataset.counts ?? "";
    const [shown, total] = count(noun, list);
    list.hidden = shown === 0;
    say(":scope > :first-child .count", share(shown, total, noun), list);
  }
  for (const steps of all(HTMLElement, "#steps")) steps.hidden = count("step", steps)[0] === 0;

  const phrases = describe(filters);
  const counts = ["place", "package", "check"].map((noun) => /** @type {const} */ ([...count(noun, document), noun]));
  const shares = counts.filter(([, total]) => total > 0).map(([shown, total, noun]) => share(shown, total, noun));
  const result = counts.some(([shown]) => shown > 0) ? `showing ${shares.join(", ")}` : "nothing matches";
  say("#shown", `Filtered by ${phrases.join(", ")}: ${result}.`);
  for (const notice of all(HTMLElement, "#filtered")) notice.hidden = phrases.length === 0;
}

/** @param {HTMLFormElement} form */
function readForm(form) {
  const fields = new FormData(form);
  return {
    text: String(fields.get("text")).trim(),
    step: String(fields.get("step") ?? ""),
    hiddenLevels: all(HTMLInputElement, "[name=level]:not(:checked)", form).map((box) => box.value),
    hidesFixable: fields.has("manual"),
  };
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} query
 */
function fillForm(form, query) {
  for (const box of all(HTMLInputElement, "[name=text]", form)) box.value = query.get("text") ?? "";
  for (const box of all(HTMLInputElement, "[name=level]", form)) box.checked = !query.getAll("hide").includes(box.value);
  for (const box of all(HTMLInputElement, "[name=manual]", form)) box.checked = query.has("manual");
  for (const select of all(HTMLSelectElement, "select", form)) {
    select.value = query.get("step") ?? "";
    // A link to an earlier report may name a step that has been taken since.
    select.selectedIndex = Math.max(select.selectedIndex, 0);
  }
}

/**
 * Filters the page as the form says, and makes the links within it keep that.
 * @param {HTMLFormElement} form
 * @returns {string} The filters as the end of an address.
 */
function followForm(form) {
  const filters = readForm(form);
  apply(filters);
  const pairs = [["text", filters.text], ["step", filters.step], ["manual", filters.hidesFixable ? "1" : ""]];
  const query = new URLSearchParams([...pairs, ...filters.hiddenLevels.map((level) => ["hide", level])].filter(([, value]) => value));
  const end = query.size > 0 ? `?${query}` : "";
  for (const link of all(HTMLAnchorElement, "a[data-target]")) {
    link.href = `#${encodeURIComponent(link.dataset.target ?? "")}${end}`;
  }
  return end;
}

function followAddress() {
  const [, target = "", query = ""] = /^#([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  for (const form of all(HTMLFormElement, "#filters")) {
    fillForm(form, new URLSearchParams(query));
    followForm(form);
  }
  // Unlike decodeURIComponent, this reads a link that was cut short.
  return document.getElementById(new URLSearchParams(`id=${target}`).get("id") ?? "");
}

function goToAddress() {
  const target = followAddress();
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
  target?.querySelector("summary")?.focus({ preventScroll: true });
}

/** @param {HTMLFormElement} form */
function setUpFilters(form) {
  const update = () => history.replaceState(null, "", `#${followForm(form)}`);
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of all(HTMLButtonElement, "#clear")) {
    button.addEventListener("click", () => {
      form.reset();
      update();
      form.querySelector("input")?.focus();
    });
  }
  for (const button of all(HTMLButtonElement, "#expand")) {
    button.addEventListener("click", () => {
      const opens = button.textContent === "Open all";
      for (const card of all(HTMLDetailsElement, "details.card")) card.open = opens;
      button.textContent = opens ? "Close all" : "Open all";
    });
  }
  form.hidden = false;
}

/** @param {HTMLFormElement} bar */
function keepClearOf(bar) {
  const isSticky = () => getComputedStyle(bar).position === "sticky";
  const measure = () => document.body.style.setProperty("--bar", `${isSticky() ? bar.offsetHeight : 0}px`);
  measure();
  new ResizeObserver(measure).observe(bar);
  // A browser does not scroll to a focused element that is in the window, even if the bar covers it.
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.matches("#filters ~ * :focus-visible")) return;
    requestAnimationFrame(() => {
      if (isSticky() && target.getBoundingClientRect().top < bar.getBoundingClientRect().bottom) target.scrollIntoView();
    });
  });
}

/** @param {HTMLElement} commands */
function setUpCopying(commands) {
  const [text, button] = [commands.querySelector("pre"), commands.querySelector("button")];
  if (!text || !button) return;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(`${text.textContent}\n`);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS has no clipboard.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.hidden = false;
}

/** @param {HTMLInputElement[]} boxes */
function setUpChecks(boxes) {
  /** @param {HTMLInputElement} box */
  const key = (box) => `ascend:${document.querySelector("main")?.dataset.app}:${box.value}`;
  const tell = () => say("#ticked", `; ${boxes.filter((box) => box.checked).length} of ${boxes.length} done`);
  for (const box of boxes) box.addEventListener("change", tell);
  try {
    for (const box of boxes) {
      box.checked = localStorage.getItem(key(box)) === "true";
      box.addEventListener("change", () => localStorage.setItem(key(box), String(box.checked)));
    }
  } catch {
    // Where the browser refuses storage, ticks last until the page is closed.
  }
  tell();
}

/** @param {HTMLButtonElement} button */
function setUpTheme(button) {
  const { style } = document.documentElement;
  button.addEventListener("click", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  });
  button.hidden = false;
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const closed = all(HTMLDetailsElement, "details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => details.removeAttribute("open")), { once: true });
});

all(HTMLFormElement, "#filters").forEach(setUpFilters);
all(HTMLFormElement, "#filters").forEach(keepClearOf);
all(HTMLElement, ".commands").forEach(setUpCopying);
all(HTMLButtonElement, "#theme").forEach(setUpTheme);
setUpChecks(all(HTMLInputElement, ".checks input"));
goToAddress();
addEventListener("hashchange", goToAddress);
// The address does not change when its own link is followed again, so no `hashchange` comes.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.href === location.href) goToAddress();
});
