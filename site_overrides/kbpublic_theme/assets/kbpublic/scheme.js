// Light or dark: the reader's choice if there is one, else the system's.
window.kbScheme = (() => {
  const KEY = "kbpublic.scheme";
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = null;
  try {
    chosen = localStorage.getItem(KEY);
  } catch {
    // Storage is blocked, so a choice lasts for one page.
  }

  const isDark = () => (chosen ? chosen === "dark" : system.matches);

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

  document.documentElement.classList.replace("no-js", "js");
  system.addEventListener("change", apply);
  return { apply, toggle, isDark };
})();
