"use strict";

const SEEK_SECONDS = 5;
const POLL_MILLISECONDS = 2000;
const players = new WeakMap();
let lastUsed = null;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const play = (audio) => audio.play().catch(() => {}); // a pause or a seek may overtake it

// Plays one file that holds the whole call.
function wholeCallPlayer(element, dialogue) {
  const [audio, wave, cursor, now, download] = ["audio", ".wave", ".cursor", ".now", ".download"].map((selector) =>
    element.querySelector(selector),
  );
  const turns = [...dialogue.querySelectorAll("[data-start]")];
  turns.sort((a, b) => a.dataset.start - b.dataset.start); // in a live call, an aside is listed before what it cut into
  const length = Number(element.dataset.seconds);
  const start = (turn) => Number(turn.dataset.start);
  // Audio positions are rounded, so a turn counts as begun a moment early.
  const current = () => turns.findLast((turn) => start(turn) <= audio.currentTime + 0.02);

  let hasMoved = false;

  function seek(seconds) {
    hasMoved = true;
    audio.currentTime = Math.min(Math.max(seconds, 0), length);
    follow();
  }

  function follow() {
    const x = (wave.viewBox.baseVal.width * audio.currentTime) / length;
    cursor.setAttribute("transform", `translate(${x})`);
    wave.setAttribute("aria-valuenow", Math.round(audio.currentTime));
    now.textContent = clock(audio.currentTime);
    highlight(turns, current());
  }

  audio.addEventListener("timeupdate", follow);
  wave.addEventListener("click", (event) => {
    const box = wave.getBoundingClientRect();
    seek((length * (event.clientX - box.left)) / box.width);
  });
  for (const mark of element.querySelectorAll("[data-seek]")) {
    mark.addEventListener("click", () => {
      seek(Number(mark.dataset.seek));
      play(audio);
    });
  }
  download.href ||= audio.src; // an exported file holds the sound only once
  return {
    audio,
    turns,
    current: () => (hasMoved || audio.played.length ? current() : undefined),
    start: () => play(audio),
    skip: (seconds) => seek(audio.currentTime + seconds),
    seekTurn: (turn, seconds = 0) => seek(start(turn) + seconds),
  };
}

// Plays a clip at a time while the rest is being made, and then gives way to the whole call.
function turnByTurnPlayer(element, dialogue) {
  const audio = element.querySelector("audio");
  const turns = [...dialogue.querySelectorAll("[data-clip]")];
  let current;
  const player = {
    audio,
    turns,
    current: () => current,
    start: () => (current ? play(audio) : playTurn(player, turns[0])),
    skip: (seconds) => (audio.currentTime += seconds),
    seekTurn(turn) {
      current = turn;
      audio.src = turn.dataset.clip;
      highlight(turns, turn);
    },
  };
  audio.addEventListener("ended", () => step(player, 1));

  async function giveWay() {
    const whole = await fetchPage(element.dataset.whole);
    const [wasPlaying, seconds, hadFocus] = [!audio.paused, audio.currentTime, element.contains(document.activeElement)];
    audio.pause();
    for (const turn of turns) {
      const timed = whole.getElementById(turn.id);
      delete turn.dataset.clip;
      Object.assign(turn.dataset, timed.dataset);
      if (timed.dataset.start) turn.querySelector(".who button").textContent = clock(timed.dataset.start);
      else turn.replaceChildren(...timed.children); // it says why its audio is missing
    }
    element.replaceWith(whole.querySelector(".player"));
    const successor = setUpPlayer(dialogue);
    if (current?.dataset.start) successor.seekTurn(current, seconds);
    if (wasPlaying) successor.start();
    if (hadFocus) dialogue.querySelector(".play").focus();
  }
  giveWay().catch(() => (element.querySelector("[role=alert]").hidden = false));
  return player;
}

function highlight(turns, playing) {
  if (!playing || playing.classList.contains("playing")) return;
  for (const turn of turns) turn.classList.toggle("playing", turn === playing);
  playing.scrollIntoView({ block: "nearest" });
}

function playTurn(player, turn) {
  if (!turn) return;
  player.seekTurn(turn);
  play(player.audio);
}

const step = (player, by) => playTurn(player, player.turns[player.current() ? player.turns.indexOf(player.current()) + by : 0]);
const toggle = (player) => (player.audio.paused ? player.start() : player.audio.pause());

function setUpPlayer(dialogue) {
  const element = dialogue.querySelector(".player");
  const player = (element.dataset.whole ? turnByTurnPlayer : wholeCallPlayer)(element, dialogue);
  const { audio } = player;
  const button = element.querySelector(".play");
  const showError = () => (element.querySelector("[role=alert]").hidden = !audio.error);
  audio.addEventListener("play", () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    lastUsed = dialogue;
    button.textContent = "Pause";
  });
  audio.addEventListener("pause", () => (button.textContent = "Play"));
  audio.addEventListener("error", showError);
  showError();
  button.addEventListener("click", () => toggle(player));
  players.set(dialogue, player);
  return player;
}

// A tool call has no sound, so its moment starts with the words that led to it.
function playMoment(event) {
  const dialogue = event?.closest(".dialogue");
  if (!dialogue) return;
  dialogue.open = true;
  const player = players.get(dialogue);
  const events = [...event.parentElement.children];
  const spoken = events.slice(0, events.indexOf(event) + 1).findLast((other) => player?.turns.includes(other));
  if (spoken) playTurn(player, spoken);
  event.scrollIntoView({ block: "center" });
}

function onClick({ target }) {
  const dialogue = target.closest(".dialogue");
  const player = players.get(dialogue);
  if (player) lastUsed = dialogue;
  const link = target.closest("a[data-play]");
  if (link) playMoment(document.getElementById(link.hash.slice(1)));
  const turn = target.closest(".event");
  const isOnControl = turn?.contains(target.closest("a, details"));
  if (player?.turns.includes(turn) && !isOnControl && getSelection().isCollapsed) playTurn(player, turn);
}

// In an exported file there are several: that of the call with the focus, else the one last used, else the first open.
function playerFor(target) {
  const candidates = [target.closest(".dialogue"), lastUsed, ...document.querySelectorAll(".dialogue")];
  return players.get(candidates.find((dialogue) => players.has(dialogue) && dialogue.open !== false));
}

const PLAYER_KEYS = {
  " ": toggle,
  j: (player) => step(player, 1),
  k: (player) => step(player, -1),
  ArrowRight: (player) => player.skip(SEEK_SECONDS),
  ArrowLeft: (player) => player.skip(-SEEK_SECONDS),
};
const LINK_KEYS = { n: "a[rel=next]", p: "a[rel=prev]" };

function ownsKey({ target, key }) {
  if (target.closest("input, select")) return true;
  // Space on a turn's button, or on the title of an open call, would otherwise not be "play or pause".
  return key === " " && target.closest("button, summary") && !target.closest(".who, .player > button, .dialogue[open] > summary");
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || ownsKey(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const player = PLAYER_KEYS[key] && playerFor(event.target);
  const link = LINK_KEYS[key] && document.querySelector(LINK_KEYS[key]);
  if (!player && !link) return;
  event.preventDefault(); // also as the key comes up, which is when some browsers press a button
  if (event.type === "keyup") return;
  if (player) PLAYER_KEYS[key](player);
  else link.click();
}

async function fetchPage(address) {
  return new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
}

async function fillIn() {
  const main = document.querySelector("main[data-poll]");
  if (!main) return;
  const isBusy = () => document.hidden || main.contains(document.activeElement.closest("form"));
  try {
    if (!isBusy() && (await (await fetch(main.dataset.poll)).text()) !== main.dataset.version) {
      const fresh = (await fetchPage(location.href)).querySelector("main[data-poll]");
      if (fresh && fresh.dataset.version + fresh.textContent !== main.dataset.version + main.textContent && !isBusy()) main.replaceWith(fresh);
    }
  } catch {
    return; // the viewer has been stopped
  }
  setTimeout(fillIn, POLL_MILLISECONDS);
}

function setUpTheme() {
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  document.querySelector("#theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  });
}

document.querySelectorAll(".dialogue:has(.player)").forEach(setUpPlayer);
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
document.addEventListener("keyup", onKey);
document.querySelector("#fork-at")?.addEventListener("input", ({ target }) => (document.querySelector("#fork-event").textContent = target.value));
// After Back, a browser would show the boxes as they were left, over the list as it was before.
addEventListener("pageshow", () => document.querySelector("form[role=search]")?.reset());
playMoment(document.getElementById(document.querySelector("[data-opens-at]")?.dataset.opensAt));
setTimeout(fillIn, POLL_MILLISECONDS);
setUpTheme();
