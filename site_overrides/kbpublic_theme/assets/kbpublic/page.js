// Comforts only: every page can be read and navigated without this file.
(() => {
  const words = document.currentScript.dataset;
  const searchCode = new URL("search/box.js", document.currentScript.src);

  function setUpDrawer(panel) {
    const drawer = document.getElementById("__drawer");
    const button = document.querySelector(".md-header [for=__drawer]");
    const stops = () => [...panel.querySelectorAll("a, summary")].filter((stop) => stop.checkVisibility());
    function show(open) {
      drawer.checked = open;
      button.setAttribute("aria-expanded", open);
      (open ? (panel.querySelector("a[aria-current]") ?? stops()[0]) : button).focus({ preventScroll: true });
    }
    button.setAttribute("aria-expanded", false);
    drawer.addEventListener("change", () => show(drawer.checked));
    button.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      show(!drawer.checked);
    });
    addEventListener("keydown", (event) => {
      if (!drawer.checked) return;
      if (event.key === "Escape") show(false);
      if (event.key !== "Tab") return;
      event.preventDefault();
      const all = stops();
      all.at((all.indexOf(document.activeElement) + (event.shiftKey ? -1 : 1)) % all.length).focus();
    });
    panel.addEventListener("click", (event) => drawer.checked && event.target.closest("a") && show(false));
    // On a wide screen it is a sidebar, which must not hold the focus.
    addEventListener("resize", () => drawer.checked && !button.checkVisibility() && show(false));
  }

  // A keyboard can scroll only what it can focus.
  const scrollers = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", 0);
      else target.removeAttribute("tabindex");
    }
  });

  // Nothing for search is downloaded until the box is used.
  function setUpSearch(form) {
    const input = form.elements.q;
    function complain(message) {
      input.setCustomValidity(message);
      input.reportValidity();
      form.noValidate = true;
    }
    function load() {
      const late = setTimeout(complain, 10_000, form.dataset.late);
      return import(searchCode)
        .catch(() => complain(form.dataset.failed))
        .finally(() => clearTimeout(late));
    }
    input.addEventListener("focus", load, { once: true });
    form.addEventListener("submit", async (event) => {
      // A browser does not try a failed import again, so Enter then asks a fresh page.
      if (form.noValidate) return;
      event.preventDefault();
      (await load())?.openResult();
    });
    addEventListener("keydown", (event) => {
      // On a Russian layout, the key with the slash types a full stop.
      const isSlash = event.key === "/" || (event.code === "Slash" && event.key === ".");
      const isTyping = event.target.closest?.("input:not([type=radio], [type=checkbox]), textarea");
      if (!isSlash || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      input.focus();
      input.select();
    });
    const shared = new URLSearchParams(location.search).get("q");
    if (shared) {
      input.value = shared;
      input.focus();
    }
    if (shared || document.activeElement === input) load();
  }

  // The search box leaves word of the passage that a result quoted.
  function showFoundPassage() {
    let passage;
    try {
      passage = JSON.parse(sessionStorage.getItem("kb-passage"));
      sessionStorage.removeItem("kb-passage");
    } catch {
      // Storage is turned off, and the page stays at the section.
    }
    if (passage?.path !== location.pathname) return;
    import(new URL("passage.js", searchCode)).then((code) => code.showPassage(passage), () => {});
  }

  function reveal(link, panel) {
    const offset = link.getBoundingClientRect().top - panel.getBoundingClientRect().top;
    if (offset < 0 || offset > panel.clientHeight - 80) {
      panel.scrollTop += offset - panel.clientHeight / 2;
    }
  }

  function followHeadings(toc) {
    const wide = matchMedia("(min-width: 60em)");
    const unfold = () => (toc.querySelector("details").open = wide.matches);
    wide.addEventListener("change", unfold);
    unfold();
    const links = [...toc.querySelectorAll("a")];
    const headings = links.map((link) => document.getElementById(link.getAttribute("href").slice(1)));
    let current;
    function mark() {
      const passed = headings.findLastIndex((heading) => heading.getBoundingClientRect().top < 120);
      if (links[passed] === current) return;
      current?.removeAttribute("aria-current");
      current = links[passed];
      current?.setAttribute("aria-current", "location");
      if (current && wide.matches) reveal(current, toc);
    }
    addEventListener("scroll", mark, { passive: true });
  }

  function addCopyButton(block) {
    const button = Object.assign(document.createElement("button"), { className: "kb-copy" });
    button.textContent = words.copy;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(block.querySelector("code").textContent);
      button.textContent = words.copied;
      setTimeout(() => (button.textContent = words.copy), 1500);
    });
    block.append(button);
  }

  // By itself, a <picture> follows the system's scheme and not the reader's choice.
  function followScheme(source) {
    const query = source.media;
    const apply = () =>
      (source.media = query.replace(/\(\s*prefers-color-scheme:\s*(dark|light)\s*\)/g, (_, scheme) =>
        (scheme === "dark") === kbScheme.isDark() ? "(min-width: 0)" : "(max-width: 0)",
      ));
    document.addEventListener("kb-scheme", apply);
    apply();
  }

  function openTabsAround(element) {
    for (let tab = element?.closest(".kb-tab"); tab; tab = tab.parentElement.closest(".kb-tab")) {
      tab.previousElementSibling.control.checked = true;
    }
    if (element?.closest(".kb-tab")) element.scrollIntoView();
  }

  document.querySelector(".kb-scheme").addEventListener("click", kbScheme.toggle);
  document.querySelectorAll("article :is(pre > code, table, math[display])").forEach((box) => scrollers.observe(box));
  for (const event of ["load", "hashchange"]) {
    addEventListener(event, () => openTabsAround(document.querySelector(":target")));
  }
  document.querySelectorAll("source[media*=prefers-color-scheme]").forEach(followScheme);
  addEventListener("pageshow", showFoundPassage);
  setUpSearch(document.querySelector(".kb-search"));
  const nav = document.querySelector(".kb-nav");
  setUpDrawer(nav);
  reveal(nav.querySelector("[aria-current]") ?? nav, nav);
  document.querySelectorAll(".kb-toc").forEach(followHeadings);
  if (navigator.clipboard) document.querySelectorAll(".highlight").forEach(addCopyButton);
})();
