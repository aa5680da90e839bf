// Draws Mermaid blocks. One that cannot be drawn, or has no Mermaid to draw it, stays as code.
(() => {
  if (typeof window.mermaid?.render !== "function") return;
  // Mermaid's labels are 16px. A diagram shrinks to fit until they are 12px, and then scrolls.
  const SMALLEST_SCALE = 0.75;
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
          block.after(Object.assign(document.createElement("div"), { className: "kb-drawing", tabIndex: 0 }));
          block.hidden = true;
        }
        block.nextElementSibling.innerHTML = svg;
        const picture = block.nextElementSibling.querySelector("svg");
        picture.style.minWidth = `${picture.viewBox.baseVal.width * SMALLEST_SCALE}px`;
      } catch (problem) {
        console.warn("Mermaid could not draw a diagram:", problem);
      }
    }
  }

  document.addEventListener("kb-scheme", drawAll);
  drawAll();
})();
