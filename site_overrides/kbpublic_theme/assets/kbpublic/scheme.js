// Light or dark: the reader's choice if there is one, else the system's.
window.kbScheme = (() => {
  const KEY = "kbpublic.scheme";
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = null;
  let darkByDefault = false;

  function recall() {
    try {
      chosen = localStorage.getItem(KEY);
    } catch {
      // Storage is blocked, so a choice lasts for one page.
    }
  }

  const isDark = () => (chosen ? chosen === "dark" : darkByDefault || system.matches);

  function apply() {
    document.body.dataset.mdColorScheme = isDark() ? "slate" : "default";
    document.dispatchEvent(new Event("kb-scheme"));
  }

  function toggle() {
    chosen = isDark() ? "light" : "dark";
    apply();
    try {
      localStorage.setItem(KEY, chosen);
    } catch {
      // As above.
    }
  }

  function catchUp() {
    const wasDark = isDark();
    recall();
    if (isDark() !== wasDark) apply();
  }

  recall();
  // Back shows a page as it was left, and another tab may choose too.
  for (const kind of ["pageshow", "storage"]) addEventListener(kind, catchUp);
  document.documentElement.classList.replace("no-js", "js");
  system.addEventListener("change", apply);
  return { apply, toggle, isDark, preferDark: () => (darkByDefault = true) };
})();
