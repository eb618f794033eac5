// Code within someone's words: monospaced, and left to right whichever way the words around it run.

import { el } from "./dom.js";

const QUOTED = /```[^]*?```|`[^`\n]+`/g;
const TOKEN = /[!-_a-~]+/g;
// Tokens with single spaces between them. Among right-to-left words, that is a whole command.
const RUN = /[!-_a-~]+(?: [!-_a-~]+)*/g;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const BARE_CODE = [
  /(?:^| )--?[a-z]/i, // a flag
  /(?:^| )[.~]{0,2}\/[\w.]|\w\/\w*[./*]\S|\w\/$|\w\\\S/, // a path
  /(?:^| |[a-z]{2})\.[a-z]{2}/i, // a file's name
  /(?:^| )\$[a-z{(]|\w[_=]\S/i, // a variable
  /\w\(\)|\w::\w/, // a call
];
const OPENING = /^[("',:]{0,2} ?/;
const CLOSING = /(?:(?<!\()\))?["']?[.,:!?]?$/;

function bareRanges(text, offset, pattern) {
  const ranges = [];
  for (const match of text.matchAll(pattern)) {
    const lead = match[0].match(OPENING)[0].length;
    const code = match[0].slice(lead).replace(CLOSING, "");
    const start = offset + match.index + lead;
    if (BARE_CODE.some((shape) => shape.test(code))) ranges.push([start, start + code.length]);
  }
  return ranges;
}

function codeRanges(text) {
  const pattern = RIGHT_TO_LEFT.test(text) ? RUN : TOKEN;
  const ranges = [];
  let done = 0;
  for (const match of text.matchAll(QUOTED)) {
    ranges.push(bareRanges(text.slice(done, match.index), done, pattern));
    done = match.index + match[0].length;
    ranges.push([[match.index, done]]);
  }
  ranges.push(bareRanges(text.slice(done), done, pattern));
  return ranges.flat();
}

export const mixesDirections = (text) => RIGHT_TO_LEFT.test(text) && codeRanges(text).length > 0;

/** Nodes for a text that comes in pieces of `[tag or null, text]`. Code may run across the pieces. */
export function typeset(pieces) {
  const text = pieces.map(([, piece]) => piece).join("");
  let [place, end, done] = [-1, 0, 0];

  function upTo(stop) {
    const nodes = [];
    while (done < stop) {
      while (end <= done) end += pieces[++place][1].length;
      const part = text.slice(done, Math.min(end, stop));
      const [tag] = pieces[place];
      nodes.push(tag ? el(tag, part) : part);
      done += part.length;
    }
    return nodes;
  }

  const nodes = codeRanges(text).map(([start, stop]) => [upTo(start), el("code", { dir: "ltr" }, upTo(stop))]);
  return [nodes, upTo(text.length)];
}
