// Lets a formula that is wider than its paragraph scroll, and lets the keyboard reach whatever scrolls.
(() => {
  function fit() {
    for (const formula of document.querySelectorAll(".bd-article span.math")) {
      const typeset = formula.querySelector("mjx-math");
      const room = formula.parentElement.closest("p, li, dd, div").clientWidth;
      formula.classList.toggle("dbn-wide", typeset?.getBoundingClientRect().width > room);
    }
    const boxes = "pre, .math, .output, .highlight, .cell_output, .pst-scrollable-table-container";
    for (const box of document.querySelectorAll(`.bd-article :is(${boxes})`)) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  }
  window.addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    fit();
    window.addEventListener("resize", fit);
  });
})();
