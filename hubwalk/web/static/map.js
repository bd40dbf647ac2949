// The map's controls and its panel. In a report there is no panel, and no server to ask.
"use strict";

const map = (() => {
  const element = (id) => document.getElementById(id);
  const [stage, panel, details, colour] = ["stage", "panel", "details", "colour"].map(element);
  if (!stage) return null;
  const picture = JSON.parse(element("picture").textContent);
  const numbers = new Map(picture.names.map((name, node) => [name, node]));
  const finder = document.querySelector("#find input");
  const legend = () => document.querySelector(".legend:not([hidden])");
  let view = null;
  let asked = null;

  function remember(changes) {
    const address = new URL(location);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) address.searchParams.delete(name);
      else address.searchParams.set(name, value);
    }
    if (!panel) return;
    history.replaceState(null, "", address);
    const svg = new URL(element("svg").href);
    for (const name of ["colour", "tier"]) if (name in changes) svg.searchParams.set(name, changes[name]);
    element("svg").href = svg;
  }

  function numbered({ node, source, target }) {
    if (source === undefined) return { node: numbers.get(node) };
    const [a, b] = [numbers.get(source), numbers.get(target)];
    const edge = picture.sources.findIndex(
      (it, at) => (it === a && picture.targets[at] === b) || (it === b && picture.targets[at] === a),
    );
    return edge < 0 ? { node: a } : { edge };
  }

  /** `what` names a node, or the source and target of an edge, or nothing. */
  async function choose(what, { moves = false } = {}) {
    const { node, source, target } = (asked = what);
    const show = (chosen) => {
      view?.paint({ chosen, found: null });
      if (moves && chosen.node !== undefined) view?.centreOn(chosen.node);
    };
    remember({ node, source, target });
    if (panel) panel.hidden = (node ?? source) === undefined;
    show(numbered(what));
    if (!panel || panel.hidden) return;
    if (!what.listed) details.textContent = "…";
    const path = `/map/${node === undefined ? "edge" : "node"}?${panel.dataset.graph}&${new URLSearchParams(what)}`;
    const html = await fetch(path).then((it) => it.text(), () => "The workbench does not answer.");
    if (asked !== what) return;
    const answer = new DOMParser().parseFromString(html, "text/html");
    details.replaceChildren(...(answer.getElementById("problem") ?? answer.body).childNodes);
    const name = details.querySelector("[data-name]")?.dataset.name;
    if (name && name !== node) show(numbered({ node: name })); // it was typed in another way
  }

  function pick({ node, edge }) {
    const { names, sources, targets } = picture;
    if (edge !== undefined) choose({ source: names[sources[edge]], target: names[targets[edge]] });
    else choose(node === undefined ? {} : { node: names[node] });
  }

  function matches() {
    const typed = finder.value.trim().toLowerCase();
    const has = (node) => `${picture.names[node]}\n${picture.labels[node]}`.toLowerCase().includes(typed);
    return typed ? [...picture.names.keys()].filter(has) : null;
  }

  async function showStill() {
    const svg = await (await fetch(element("svg").href)).text();
    element("still").replaceChildren(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  }

  /** On a large snapshot the communities' names take longer than the map. */
  async function showNames(path) {
    const named = new DOMParser().parseFromString(await (await fetch(path)).text(), "text/html");
    for (const key of named.querySelectorAll("[data-legend=community] button")) {
      const own = document.querySelector(`[data-legend=community] [data-colour="${key.dataset.colour}"]`);
      own?.replaceChildren(...key.childNodes);
      own?.setAttribute("title", key.title);
    }
  }

  if (element("legends")?.dataset.named) showNames(element("legends").dataset.named).catch(() => {});
  if (globalThis.Sigma) { // only with WebGL
    stage.classList.add("live");
    stage.querySelector(".zoom").hidden = false;
    const look = { tier: Number(element("tier")?.value ?? stage.dataset.tier), colouring: colour?.value ?? "community" };
    view = new MapView(element("canvas"), picture, look, pick);
  } else if (panel) {
    element("save").hidden = element("tier").disabled = true;
    showStill();
  }

  finder.addEventListener("input", () => {
    const found = matches();
    element("names").replaceChildren(...(found ?? []).slice(0, 8).map((it) => new Option("", picture.names[it])));
    view?.paint({ found: found && new Set(found), chosen: {} });
  });
  finder.form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = finder.value.trim();
    const node = numbers.has(typed) ? typed : picture.names[matches()?.[0]] ?? typed;
    choose(typed ? { node } : {}, { moves: true });
  });
  colour?.addEventListener("change", () => {
    for (const it of document.querySelectorAll(".legend")) it.hidden = it.dataset.legend !== colour.value;
    for (const it of document.querySelectorAll("[data-colour]")) it.ariaPressed = false;
    view?.paint({ colouring: colour.value, only: null });
    remember({ colour: colour.value });
    if (panel && !view) showStill();
  });
  element("tier")?.addEventListener("input", ({ target }) => view.paint({ tier: target.valueAsNumber }));
  element("tier")?.addEventListener("change", ({ target }) => remember({ tier: target.value }));
  details?.addEventListener("submit", ({ target }) => (target.back.value = location.pathname + location.search));
  element("save")?.addEventListener("click", ({ target }) => {
    const keys = [...legend().querySelectorAll("button")].map((it) => [it.dataset.colour, it.children[1].textContent]);
    view.image(keys).toBlob((blob) => {
      const link = Object.assign(document.createElement("a"), { download: target.dataset.name });
      link.href = URL.createObjectURL(blob);
      link.click();
    });
  });
  addEventListener("click", (event) => {
    const target = event.target.closest("button, a, #still circle");
    const { zoom, colour: only, node, source, listed } = target?.dataset ?? {};
    if (zoom) view.zoom(zoom);
    else if (only && view) {
      const wasOn = view.look.only === only;
      for (const it of legend().querySelectorAll("button")) it.ariaPressed = it === target && !wasOn;
      view.paint({ only: wasOn ? null : only });
    } else if (node && !(event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      choose({ node }, { moves: true });
    } else if (source) choose({ source, target: target.dataset.target });
    else if (listed) choose({ ...asked, listed });
    else if (target?.matches(".close")) choose({});
    else if (target?.matches("circle")) choose({ node: target.textContent });
  });
  if (!panel) {
    // In a report the wheel and one finger scroll the page. Ctrl and two fingers zoom.
    const leaveToPage = (event) => event.ctrlKey || event.touches?.length > 1 || event.stopPropagation();
    for (const kind of ["wheel", "touchstart"]) stage.addEventListener(kind, leaveToPage, { capture: true });
  }

  const given = [...new URL(location).searchParams].filter(([name]) => ["node", "source", "target"].includes(name));
  if (given.length) choose(Object.fromEntries(given), { moves: true });
  return view;
})();
