// Wires up the figure that contains this script. It picks pictures and computes nothing.
((root) => {
  const data = JSON.parse(root.querySelector('script[type="application/json"]').textContent);
  const image = root.querySelector("img");
  const sliders = [...root.querySelectorAll("input")];

  function update() {
    let frame = 0;
    const settings = sliders.map((slider, k) => {
      const text = data.texts[k][slider.valueAsNumber];
      frame = frame * data.texts[k].length + slider.valueAsNumber;
      slider.setAttribute("aria-valuetext", text);
      slider.parentElement.querySelector("b").textContent = text;
      return `${data.labels[k]}: ${text}`;
    });
    image.src = data.pictures[data.frames[frame]];
    image.alt = `${data.alt} (${settings.join("; ")})`;
  }
  sliders.forEach((slider) => slider.addEventListener("input", update));
  if (!data.animation) return;

  const { control, rests, seconds, restSeconds } = data.animation;
  const clock = sliders[control];
  const last = Number(clock.max);
  const button = (action) => root.querySelector(`[data-action="${action}"]`);
  let timer = null;

  function go(index) {
    clock.value = index;
    update();
  }
  function pause() {
    clearTimeout(timer);
    timer = null;
    button("play").textContent = "Play";
  }
  function tick() {
    go(clock.valueAsNumber === last ? 0 : clock.valueAsNumber + 1);
    if (clock.valueAsNumber === last) return pause();
    const lingers = rests.length <= last && rests.includes(clock.valueAsNumber);
    timer = setTimeout(tick, 1000 * (lingers ? Math.max(seconds, restSeconds) : seconds));
  }
  button("play").addEventListener("click", () => {
    if (timer !== null) return pause();
    button("play").textContent = "Pause";
    tick();
  });
  button("step").addEventListener("click", () => {
    pause();
    go(rests.find((rest) => rest > clock.valueAsNumber) ?? last);
  });
  button("back").addEventListener("click", () => {
    pause();
    go(rests.filter((rest) => rest < clock.valueAsNumber).pop() ?? 0);
  });
  clock.addEventListener("input", pause);
})(document.currentScript.parentElement);
