const control = (id) => document.getElementById(id);
const dimensions = data.channels.length;
// Plotly reads tags in its labels.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const solid = (colour) => [[0, colour], [1, colour]];
const ranges = data.scales[0].axes.map((axis) => [axis[0], axis.at(-1)]);

async function unpack(scale) {
  if (!scale.density) {
    const packed = Uint8Array.from(atob(scale.grid), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const masks = bytes.subarray(bytes.length / 2);
    scale.density = Float32Array.from(bytes.subarray(0, masks.length), (root) => root / 255);
    scale.gradient = masks.map((bits) => bits & 1);
    scale.curvature = masks.map((bits) => bits >> 1);
  }
  return scale;
}

function onLine(scale) {
  const x = scale.axes[0];
  const y = Array.from(scale.density, (root) => root * root * scale.peak);
  const shade = (name) => ({
    type: "bar", x, y: y.map((height, at) => height * scale[name][at]), width: x[1] - x[0],
    marker: { color: data.colours[name], opacity: 0.7, line: { width: 0 } },
  });
  return {
    gradient: shade("gradient"),
    curvature: shade("curvature"),
    density: { x, y, mode: "lines", line: { color: "black" } },
    events: {
      x: data.events[0], y: data.events[0].map((_, at) => -scale.peak * (0.02 + (at % 50) / 1000)),
      mode: "markers", marker: { size: 2, color: "grey" },
    },
  };
}

function inPlane(scale) {
  const [x, y] = scale.axes;
  const contour = (values) => ({
    type: "contour", x, y, showscale: false,
    z: y.map((_, row) => x.map((_, column) => values[column * y.length + row])),
  });
  const shade = (name) => ({
    ...contour(scale[name]), fillcolor: data.colours[name], opacity: 0.65, line: { width: 0 },
    contours: { type: "constraint", operation: "<", value: 0.5 },
  });
  return {
    events: {
      type: "scatter", x: data.events[0], y: data.events[1], mode: "markers", zorder: -1,
      marker: { size: 2, color: "grey" },
    },
    gradient: shade("gradient"),
    curvature: shade("curvature"),
    density: {
      ...contour(scale.density), line: { color: "black", width: 0.6 },
      contours: { coloring: "none", start: 0.12, end: 0.96, size: 0.14 },
    },
  };
}

function inSpace(scale) {
  const [xs, ys, zs, fourth = [0]] = scale.axes;
  let slice = 0;
  let near = () => true;
  if (dimensions === 4) {
    const [low, high] = ranges[3];
    const distances = fourth.map((at) => Math.abs(at - low - control("slice").value * (high - low)));
    slice = distances.indexOf(Math.min(...distances));
    near = (_, event) => Math.abs(data.events[3][event] - fourth[slice]) <= scale.bandwidths[3];
    control("place").value = `= ${fourth[slice].toPrecision(3)}`;
  }
  const grid = { x: [], y: [], z: [] };
  for (const x of xs) for (const y of ys) for (const z of zs) {
    grid.x.push(x); grid.y.push(y); grid.z.push(z);
  }
  const surface = (values, level, colour, opacity) => ({
    type: "isosurface", ...grid, value: grid.x.map((_, at) => values[at * fourth.length + slice]),
    isomin: level, isomax: level, surface: { count: 1 }, colorscale: solid(colour), opacity,
    showscale: false, caps: { x: { show: false }, y: { show: false }, z: { show: false } },
  });
  const [x, y, z] = data.events.map((values) => values.filter(near));
  return {
    events: { type: "scatter3d", x, y, z, mode: "markers", marker: { size: 1, color: "grey", opacity: 0.3 } },
    curvature: surface(scale.curvature, 0.5, data.colours.curvature, 0.9),
    gradient: surface(scale.gradient, 0.5, data.colours.gradient, 0.3),
    density: surface(scale.density, 0.25, "#E69F00", 0.2),
  };
}

async function draw() {
  const scale = await unpack(data.scales[control("bandwidth").value]);
  if (scale !== data.scales[control("bandwidth").value]) return; // The slider has moved on.
  const layers = [onLine, inPlane, inSpace, inSpace][dimensions - 1](scale);
  const traces = Object.entries(layers)
    .filter(([name]) => control(name).checked)
    .map(([name, trace]) => ({ ...trace, name, hoverinfo: "skip" }));
  const axis = (at) => ({
    title: { text: asText(data.channels[at] ?? "Density") }, range: ranges[at]?.slice(), zeroline: false,
  });
  const scene = { xaxis: axis(0), yaxis: axis(1), zaxis: axis(2), aspectmode: "cube" };
  scene.camera = { eye: { x: 1.5, y: 1.5, z: 0.9 }, center: { z: -0.15 } };
  const layout = {
    ...(dimensions < 3 ? { xaxis: axis(0), yaxis: axis(1) } : { scene }),
    uirevision: 1, showlegend: false, barmode: "overlay", margin: { t: 20, r: 10 },
  };
  await Plotly.react("plot", traces, layout, {
    displaylogo: false, responsive: true, showSendToCloud: false,
  });
  const widths = scale.bandwidths.map((width) => width.toPrecision(2)).join(", ");
  control("status").value = `× ${scale.factor.toFixed(2)} (${widths}). Modal regions: ${scale.regions}`;
}

control("bandwidth").value = Math.max(data.scales.findIndex((scale) => scale.factor >= 1), 0);
if (dimensions === 4) {
  const median = data.events[3].toSorted((a, b) => a - b)[data.events[3].length >> 1];
  control("slice").value = (median - ranges[3][0]) / (ranges[3][1] - ranges[3][0]);
}
for (const input of document.querySelectorAll("input")) input.addEventListener("input", draw);
draw();
