// The topic graph as a picture: a disc for each topic, a dot for each note, a square for each core.

import { el, fill, svg } from "./dom.js";
import { layOut } from "./layout.js";
import { badge, counted, facts, heading, moment, nothing, pager, rows, words } from "./parts.js";
import { address } from "./place.js";
import { get } from "./server.js";

const HUES = 6;
const NAME_LENGTH = 16;

function shape({ state, x, y }) {
  if (state === "core" || state === "superseded") {
    return svg(`rect.node.${state}`, { x: x - 7.5, y: y - 7.5, width: 15, height: 15, rx: 3.5 });
  }
  return svg(`circle.node.${state}`, { cx: x, cy: y, r: 6.5 });
}

function clipped(name) {
  const letters = [...name];
  return letters.length > NAME_LENGTH ? `${letters.slice(0, NAME_LENGTH - 1).join("")}…` : name;
}

function picture({ items, edges }, width, onchoose, ontap) {
  const { discs, box } = layOut(items, edges, width);
  const nodes = new Map(discs.flatMap((disc) => disc.nodes.map((node) => [node.id, node])));
  const line = ([first, second, weight]) => {
    const [from, to] = [nodes.get(first), nodes.get(second)];
    const strength = Math.min(1, weight);
    const look = { "stroke-width": 0.5 + 2 * strength ** 2, "stroke-opacity": 0.22 + 0.5 * strength ** 2 };
    return svg("line.edge", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...look });
  };
  const dot = (node) =>
    svg("a", { href: address("record", { id: node.id }), tabindex: -1 }, svg("title", node.content), shape(node));
  const groups = discs.map((disc, place) => {
    const choose = () => {
      groups.forEach((group, other) => group.classList.toggle("chosen", other === place));
      onchoose(disc);
    };
    const onclick = () => {
      choose();
      ontap();
    };
    return svg(
      `g.disc.hue-${place % HUES}`,
      { tabindex: 0, role: "group", "aria-label": disc.name, onfocus: choose, onclick },
      svg("circle.ground", { cx: disc.x, cy: disc.y, r: disc.radius }),
      svg("text", { x: disc.x, y: disc.y + disc.radius + 17 }, clipped(disc.name)),
      disc.nodes.map(dot),
    );
  });
  groups[0].dispatchEvent(new Event("focus"));
  const frame = {
    viewBox: box.join(" "),
    width: Math.min(width, box[2] * 1.25),
    role: "group",
    "aria-label": "Topic graph",
  };
  return svg("svg.graph", frame, edges.map(line), groups);
}

function legend() {
  const key = (state, label) =>
    el(
      "span",
      svg("svg.hue-0", { viewBox: "-9 -9 18 18", width: 13, height: 13 }, shape({ state, x: 0, y: 0 })),
      label,
    );
  return el("figcaption", key("core", "core"), key("drafted", "note that was kept"), key("left", "note that was not"));
}

const memberRow = (node) =>
  el("a.row", { href: address("record", { id: node.id }) }, words(node.content), facts(badge(node.state)));

export async function topicsPage(values) {
  const graph = await get("topics", values);
  const sleep = graph.drawn_at ? ["the sleep of ", moment(graph.drawn_at)] : "a sleep";
  const line = ["How ", sleep, " grouped its notes and the cores near them. Lines join what is alike."];
  const top = heading("Topics", line);
  if (!graph.total) return { body: [top, nothing("No topics yet", "A sleep draws them from the day's notes.")] };
  const figure = el("figure.card");
  const members = el("section.members");
  const list = (topic) =>
    fill(
      members,
      el("h2", { dir: "auto" }, topic.name),
      el("p.reason", topic.size > topic.nodes.length && `${topic.nodes.length} of its `, counted(topic.size, "record")),
      rows(topic.nodes, memberRow),
    );
  // On a narrow screen the list is below the picture, where a tap would seem to do nothing.
  const showList = () => members.offsetTop > figure.offsetTop + figure.offsetHeight && members.scrollIntoView();
  return {
    wide: true,
    body: [top, el("div.topics", figure, members), pager(graph)],
    placed: () => fill(figure, picture(graph, figure.clientWidth - 24, list, showList), legend()),
  };
}
