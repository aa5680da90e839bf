// Draws Mermaid blocks. One that cannot be drawn, or has no Mermaid to draw it, stays as code.
(() => {
  if (typeof window.mermaid?.render !== "function") return;
  let drawn = 0;

  async function drawAll() {
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      theme: kbScheme.isDark() ? "dark" : "neutral",
    });
    for (const block of document.querySelectorAll("pre.kb-diagram")) {
      try {
        const { svg } = await mermaid.render(`__diagram${drawn++}`, block.textContent);
        if (!block.hidden) {
          block.after(Object.assign(document.createElement("div"), { className: "kb-drawing" }));
          block.hidden = true;
        }
        block.nextElementSibling.innerHTML = svg;
      } catch (problem) {
        console.warn("Mermaid could not draw a diagram:", problem);
      }
    }
  }

  document.addEventListener("kb-scheme", drawAll);
  drawAll();
})();
