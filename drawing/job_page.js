// Step through the animation of a job's page, by setting the clock of its SVG.

const [controls, play, back, forward, slider, counter, moves] =
  "controls play back forward slider counter moves"
    .split(" ")
    .map((id) => document.getElementById(id));
const picture = document.querySelector("svg");
const moments = moves && JSON.parse(moves.dataset.moments); // the second of each position
let step = 0;
let isPlaying = false;
let nextPaint = null;

/** Show a position. The pieces are seen to go there only from the one before it or after it. */
function goTo(wanted) {
  const [last, from] = [moments.length - 1, step];
  step = Math.max(0, Math.min(last, wanted));
  slider.value = step;
  counter.value = `${step.toLocaleString("en")} / ${last.toLocaleString("en")}`;
  moves.children[from - 1]?.removeAttribute("aria-current");
  moves.children[step - 1]?.setAttribute("aria-current", "step");
  moves.scrollTop = (moves.children[step - 1]?.offsetTop ?? 0) - 30;
  runClock(moments[Math.abs(step - from) === 1 ? from : step], moments[step]);
}

function runClock(from, to) {
  const began = performance.now();
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;

  function paint() {
    const seconds = (performance.now() - began) / 1000;
    const isThere = seconds >= Math.abs(to - from);
    picture.setCurrentTime(isThere || isCalm ? to : from + Math.sign(to - from) * seconds);
    if (!isThere) nextPaint = requestAnimationFrame(paint);
    else if (isPlaying && step < moments.length - 1) goTo(step + 1);
    else setPlaying(false);
  }

  cancelAnimationFrame(nextPaint);
  paint();
}

function setPlaying(isOn) {
  isPlaying = isOn;
  play.textContent = isOn ? "Pause" : "Play";
}

function jump(wanted) {
  setPlaying(false);
  goTo(wanted);
}

function onKey(event) {
  if (event.target === slider || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "ArrowLeft") jump(step - 1);
  if (event.key === "ArrowRight") jump(step + 1);
}

if (moments) {
  play.onclick = () => {
    setPlaying(!isPlaying);
    if (isPlaying) goTo((step + 1) % moments.length);
  };
  back.onclick = () => jump(step - 1);
  forward.onclick = () => jump(step + 1);
  slider.oninput = () => jump(slider.valueAsNumber);
  [...moves.children].forEach((button, index) => (button.onclick = () => jump(index + 1)));
  addEventListener("keydown", onKey);
  controls.hidden = false;
  picture.pauseAnimations();
  goTo(0);
}
