// Draws a picture, as picture.py writes it, with sigma.js. Nodes and edges go by their numbers.
"use strict";

class MapView {
  static FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
  static REACH = 6; // pixels from an edge or a small node, within which a click means it

  /** `onPick` gets { node }, { edge } or {}. */
  constructor(container, picture, look, onPick) {
    Object.assign(this, { container, picture, hovered: {} });
    this.look = { chosen: {}, found: null, only: null, ...look };
    this.sigma = new Sigma(new graphology.Graph(), container, {
      renderLabels: false, // sigma's own may overlap
      defaultDrawNodeHover: () => {},
      allowInvalidContainer: true,
      enableCameraRotation: false,
      stagePadding: 12,
      minCameraRatio: 0.01,
      maxCameraRatio: 2,
      zoomToSizeRatioFunction: (ratio) => ratio ** (ratio < 1 ? 0.6 : 1),
    });
    const extent = (values) => [-1, 1].map(
      (side) => side * Math.max(0.3, ...values.map((it, node) => side * it + picture.radii[node] + 0.04)),
    );
    this.sigma.setCustomBBox({ x: extent(picture.x), y: extent(picture.y) });
    this.names = container.appendChild(document.createElement("canvas"));
    this.names.className = "names";
    this.sigma.on("afterRender", () => this.drawNames());
    for (const kind of ["clickNode", "clickStage"]) {
      this.sigma.on(kind, ({ event }) => onPick(this.at(event)));
    }
    container.addEventListener("mousemove", ({ offsetX: x, offsetY: y, buttons }) => {
      if (!buttons) this.hover(this.at({ x, y }));
    });
    container.addEventListener("mouseleave", () => this.hover({}));
    this.paint();
    let size = `${container.offsetWidth} ${container.offsetHeight}`;
    new ResizeObserver(() => {
      if (size !== (size = `${container.offsetWidth} ${container.offsetHeight}`)) this.paint();
    }).observe(container);
  }

  /** Of a colour on white: sigma blends transparent ones too brightly. */
  static tint(colour, share) {
    const part = (at) => Math.round(255 - share * (255 - parseInt(colour.slice(at, at + 2), 16)));
    return `rgb(${part(1)},${part(3)},${part(5)})`;
  }

  paint(changes = {}) {
    const { x, y, radii, sources, targets, tiers, widths } = this.picture;
    const { chosen, found, only, tier, colouring } = Object.assign(this.look, changes);
    const colours = this.picture.colours[colouring];
    const isChosen = (edge) => edge === chosen.edge || sources[edge] === chosen.node || targets[edge] === chosen.node;
    const isShown = (node) => !only || colours[node] === only || node === chosen.node;
    this.edges = [...tiers.keys()].filter(
      (it) => (tiers[it] <= tier || isChosen(it)) && isShown(sources[it]) && isShown(targets[it]),
    );
    this.nodes = [...x.keys()].filter(isShown);
    const ends = this.edges.filter(isChosen).flatMap((it) => [sources[it], targets[it]]);
    this.lit = chosen.node !== undefined || ends.length ? new Set([chosen.node, ...ends]) : found;
    const isLit = (node) => !this.lit || this.lit.has(node);

    this.sigma.resize().refresh();
    const cameraState = { x: 0.5, y: 0.5, ratio: 1, angle: 0 };
    const [left, right] = [0, 1].map((it) => this.sigma.graphToViewport({ x: it, y: 0 }, { cameraState }).x);
    this.sizes = radii.map((it) => Math.max(1.3, it * (right - left)));
    const graph = new graphology.Graph({ multi: true });
    for (const node of this.nodes.toReversed().sort((a, b) => isLit(a) - isLit(b))) {
      const color = isLit(node) ? colours[node] : MapView.tint(colours[node], 0.16);
      graph.addNode(node, { x: x[node], y: y[node], size: this.sizes[node], color });
    }
    const strength = this.lit ? 0.07 : Math.min(0.5, 0.1 + 2.6 / Math.sqrt(this.edges.length));
    for (const edge of this.edges.toReversed().sort((a, b) => isChosen(a) - isChosen(b))) {
      const size = edge === chosen.edge ? 4 : widths[edge] + 0.7;
      const color = MapView.tint(colours[sources[edge]], isChosen(edge) ? 0.7 : strength);
      graph.addEdge(sources[edge], targets[edge], { size, color });
    }
    this.sigma.setGraph(graph);
  }

  place(node) {
    const { x, y } = this.sigma.graphToViewport({ x: this.picture.x[node], y: this.picture.y[node] });
    return { x, y, radius: this.sigma.scaleSize(this.sizes[node]) };
  }

  isInView({ x, y }) {
    const { width, height } = this.sigma.getDimensions();
    return x >= 0 && x <= width && y >= 0 && y <= height;
  }

  /** Our own test, as a line of one pixel is too fine to hit, with a finger above all. */
  at(point) {
    const { sources, targets } = this.picture;
    const places = (this.places ??= new Map(this.nodes.map((it) => [it, this.place(it)])));
    const nearest = (items, gapTo) => items.reduce(
      (best, item) => (gapTo(item) < best.gap ? { item, gap: gapTo(item) } : best),
      { gap: MapView.REACH },
    );
    const node = nearest(this.nodes, (it) => {
      const { x, y, radius } = places.get(it);
      return Math.hypot(x - point.x, y - point.y) - radius;
    });
    const edge = nearest(this.edges, (it) => {
      const [a, b] = [places.get(sources[it]), places.get(targets[it])];
      const [dx, dy, px, py] = [b.x - a.x, b.y - a.y, point.x - a.x, point.y - a.y];
      const along = Math.min(1, Math.max(0, (px * dx + py * dy) / (dx * dx + dy * dy || 1)));
      const isFaded = this.lit && !(this.lit.has(sources[it]) && this.lit.has(targets[it]));
      return Math.hypot(px - along * dx, py - along * dy) + (isFaded ? MapView.REACH / 2 : 0);
    });
    if (node.item !== undefined && node.gap < edge.gap + 2) return { node: node.item };
    return edge.item === undefined ? {} : { edge: edge.item };
  }

  hover(hit) {
    if (hit.node === this.hovered.node && hit.edge === this.hovered.edge) return;
    this.hovered = hit;
    this.container.style.cursor = (hit.node ?? hit.edge) === undefined ? "" : "pointer";
    this.drawNames(this.places);
  }

  /** By rank, each where it covers no other. `places` are given if the view has not moved. */
  drawNames(places) {
    if (!this.sizes) return;
    this.places = places;
    const { width, height } = this.sigma.getDimensions();
    const { labels, sources, targets } = this.picture;
    Object.assign(this.names, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.names.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: MapView.FONT, textAlign: "center", lineJoin: "round", fillStyle: "#1c2330" });
    Object.assign(pen, { strokeStyle: "#1c2330", lineWidth: 1.5 });
    const { node, edge } = this.hovered;
    const pointed = edge === undefined ? [node] : [sources[edge], targets[edge]];
    const marked = [...pointed, this.look.chosen.node].filter((it) => it !== undefined);
    if (edge !== undefined) {
      pointed.map((it) => this.place(it)).forEach(({ x, y }) => pen.lineTo(x, y));
      pen.stroke();
    }
    for (const { x, y, radius } of marked.map((it) => this.place(it))) {
      pen.beginPath();
      pen.arc(x, y, radius + 1.5, 0, 2 * Math.PI);
      pen.stroke();
    }
    Object.assign(pen, { strokeStyle: "#ffffffe6", lineWidth: 3.5 });
    const most = Math.max(10, (width * height) / 16000);
    const room = this.nodes.length > 100 ? 27 : 16; // a crowd should show between its names
    this.boxes = [];
    let tries = 6 * most;
    for (const it of new Set([...marked, ...this.nodes.filter((it) => !this.lit || this.lit.has(it))])) {
      const { x, y, radius } = this.place(it);
      if (!this.isInView({ x, y })) continue;
      if (this.boxes.length >= most || --tries < 0) break;
      const half = pen.measureText(labels[it]).width / 2 + 4;
      const box = [y + radius + 12, y - radius - 4]
        .map((line) => ({ x: Math.min(Math.max(x, half), width - half), y: line, half }))
        .find((own) => own.y > 12 && own.y < height - 2 && !this.boxes.some(
          (other) => Math.abs(other.x - own.x) < other.half + half && Math.abs(other.y - own.y) < room,
        ));
      if (!box) continue;
      this.boxes.push(box);
      pen.strokeText(labels[it], box.x, box.y);
      pen.fillText(labels[it], box.x, box.y);
    }
  }

  zoom(how) {
    const camera = this.sigma.getCamera();
    camera[{ in: "animatedZoom", out: "animatedUnzoom", all: "animatedReset" }[how]]({ duration: 200 });
  }

  centreOn(node) {
    const { x, y } = this.sigma.getNodeDisplayData(node);
    const camera = this.sigma.getCamera();
    if (this.sizes[node] < 4) camera.animate({ x, y, ratio: Math.min(camera.ratio, 0.4) }, { duration: 300 });
    else if (camera.ratio < 1 || !this.isInView(this.place(node))) camera.animate({ x, y }, { duration: 300 });
  }

  /** What is on screen, above a legend of [colour, words]. */
  image(legend) {
    this.hovered = {};
    this.sigma.refresh(); // a WebGL canvas can be read only just after it is drawn
    const { width, height } = this.sigma.getDimensions();
    const columns = Math.max(1, Math.floor(width / 300));
    const image = document.createElement("canvas");
    image.width = width * devicePixelRatio;
    image.height = (height + 20 * Math.ceil(legend.length / columns) + 16) * devicePixelRatio;
    const pen = image.getContext("2d");
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, image.width, image.height);
    pen.scale(devicePixelRatio, devicePixelRatio);
    const { edges, nodes } = this.sigma.getCanvases();
    for (const layer of [edges, nodes, this.names]) pen.drawImage(layer, 0, 0, width, height);
    pen.font = MapView.FONT;
    legend.forEach(([colour, words], at) => {
      const [x, y] = [16 + (width / columns) * (at % columns), height + 18 + 20 * Math.floor(at / columns)];
      pen.fillStyle = colour;
      pen.fillRect(x, y - 9, 10, 10);
      pen.fillStyle = "#1c2330";
      pen.fillText(words, x + 16, y, width / columns - 40);
    });
    return image;
  }
}
