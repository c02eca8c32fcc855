// Makes JavaScript code a subject of `joinery check`, `run` and `verify`:
//
//     import { serve } from "./joinery_adapter.mjs";
//
//     serve({
//       create: () => new Set(),
//       update: (set, name, element) => set.add(element),
//       merge: (set, other) => other.forEach((element) => set.add(element)),
//       read: (set) => set,
//     });
//
// What the subject logs through `console` goes to stderr. It must not write to `process.stdout`.

import { Console } from "node:console";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

globalThis.console = new Console(process.stderr);

/** Throw this for a history that the subject cannot express. It is skipped, and counted. */
export class Unsupported extends Error {}

/** A mistake in the adapter, rather than a fault in the subject. */
class SetupError extends Error {}

/**
 * Replicas are changed in place; wrap an immutable one in an object. Any function may return a
 * promise, which is awaited before the next is called.
 *
 * @template Replica
 * @typedef {object} Subject
 * @property {(name: string) => Replica | Promise<Replica>} create
 * @property {(replica: Replica, name: string, ...args: any[]) => any} update
 *   Makes an update. Returns its delta, if there is a `deliver`.
 * @property {(replica: Replica) => unknown} read A Set becomes a sorted array, and a Map an object.
 * @property {(replica: Replica, other: Replica) => unknown} [merge] For `sync`.
 * @property {(replica: Replica, delta: any) => unknown} [deliver] For the other delivery modes.
 * @property {(replica: Replica) => Replica | Promise<Replica>} [restart]
 *   Saves it, and returns it loaded again.
 * @property {(replica: Replica) => unknown} [state]
 *   All of its state, which lets the search go much deeper.
 * @property {(replica: Replica) => Record<string, unknown> | Promise<Record<string, unknown>>} [report]
 *   What its type also reports, such as `{clocks: 3}`.
 * @property {(replica: Replica) => Replica | Promise<Replica>} [copy]
 *   What it merges in a sync with itself; by default a deep copy.
 */

/**
 * Answers requests until stdin ends.
 *
 * @template Replica
 * @param {Subject<Replica>} subject
 */
export function serve(subject) {
  const servedAt = usersLine(new Error());
  /** @param {string} line */
  async function respond(line) {
    let answer;
    try {
      answer = lineOf(await answerFrom(subject, await replay(subject, JSON.parse(line))));
    } catch (error) {
      answer = JSON.stringify(causeOf(error, servedAt));
    }
    process.stdout.write(answer + "\n");
  }
  let previous = Promise.resolve();
  createInterface({ input: process.stdin }).on("line", (line) => {
    previous = previous.then(() => respond(line));
  });
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {{replicas: string[], events: any[][]}} request
 */
async function replay(subject, request) {
  /** @type {Replica[]} */
  const replicas = [];
  for (const name of request.replicas) replicas.push(await call(subject, "create", name));
  const places = new Map(request.replicas.map((name, place) => [name, place]));
  /** @param {string} name */
  const at = (name) => places.get(name) ?? -1;
  /** @type {unknown[]} */
  const deltas = [];
  for (const [index, [kind, first, ...rest]] of request.events.entries()) {
    if (kind === "sync" || kind === "send") {
      let source = replicas[at(first)];
      if (first === rest[0]) {
        source = await (subject.copy ? replicaFrom(subject, "copy", source) : copyIfPossible(subject, source));
      }
      await call(subject, "merge", replicas[at(rest[0])], source);
    } else if (kind === "deliver") await call(subject, "deliver", replicas[at(rest[0])], deltas[first]);
    else if (kind === "restart") replicas[at(first)] = await replicaFrom(subject, "restart", replicas[at(first)]);
    else deltas[index] = await call(subject, "update", replicas[at(first)], kind, ...rest);
  }
  return replicas;
}

/**
 * @param {any} subject
 * @param {keyof Subject<unknown>} name
 * @param {unknown[]} args
 */
function call(subject, name, ...args) {
  if (typeof subject[name] === "function") return subject[name](...args);
  if (subject[name] != null) throw new SetupError(`\`${name}\` must be a function`);
  throw new SetupError(`this history needs \`${name}\`, which serve() was not given`);
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {"restart" | "copy"} name
 * @param {Replica} replica
 * @returns {Promise<Replica>}
 */
async function replicaFrom(subject, name, replica) {
  const result = await call(subject, name, replica);
  if (result === undefined && replica !== undefined) throw new SetupError(`\`${name}\` must return a replica`);
  return result;
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {Replica} replica
 * @returns {Promise<Replica>}
 */
async function copyIfPossible(subject, replica) {
  const clone = () => Object.setPrototypeOf(structuredClone(replica), Object.getPrototypeOf(replica));
  try {
    const twin = clone();
    if (!isDeepStrictEqual(twin, replica)) return replica;
    await call(subject, "merge", clone(), clone()); // Throws if it needs private fields, which a clone lacks.
    return twin;
  } catch {
    return replica;
  }
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {Replica[]} replicas
 */
async function answerFrom(subject, replicas) {
  /** @param {"read" | "state" | "report"} name */
  async function ofEach(name) {
    const results = [];
    for (const replica of replicas) results.push(await call(subject, name, replica));
    return results;
  }
  /** @type {Record<string, unknown[]>} */
  const answer = { values: await ofEach("read") };
  if (subject.state) answer.states = await ofEach("state");
  for (const report of subject.report ? await ofEach("report") : []) {
    if (!isPlainObject(report)) throw new SetupError("`report` must return an object, such as {clocks: 3}");
    for (const [key, value] of Object.entries(report)) (answer[key] ??= []).push(value);
  }
  return answer;
}

/**
 * @param {unknown} error
 * @param {string} servedAt The place to give for an error that has none.
 */
function causeOf(error, servedAt) {
  if (error instanceof Unsupported) return { unsupported: error.message };
  if (error instanceof SetupError) return { setup: error.message + servedAt };
  return { error: String(error) + (usersLine(error) || servedAt) };
}

/**
 * The innermost place on the error's stack outside this file, Node and, if possible, packages.
 *
 * @param {any} error
 * @returns {string} Such as " (tags.mjs:12)", or empty.
 */
function usersLine(error) {
  const frames = String(error?.stack).matchAll(/^ +at (?:async )?(?:.*? \()?((?:file:)?\/.*):(\d+):\d+\)?$/gm);
  const outside = [...frames].filter(([, file]) => file !== import.meta.url);
  const frame = outside.find(([, file]) => !file.includes("/node_modules/")) ?? outside[0];
  if (!frame) return "";
  const [, file, line] = frame;
  return ` (${basename(file.startsWith("file:") ? fileURLToPath(file) : file)}:${line})`;
}

/** @param {Record<string, unknown[]>} answer */
function lineOf(answer) {
  const members = Object.entries(answer).map(([key, list]) => {
    try {
      return `${JSON.stringify(key)}:${JSON.stringify(list, asJson)}`;
    } catch (error) {
      if (key === "values" && error instanceof RangeError) throw error; // To read as NaN is the subject's own fault.
      throw new SetupError(`\`${{ values: "read", states: "state" }[key] ?? "report"}\` must return JSON: ${error}`);
    }
  });
  return `{${members.join(",")}}`;
}

/**
 * Left to itself, JSON.stringify would turn each of these into {} or null.
 *
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function asJson(_key, value) {
  if (value instanceof Set) return sortedBy([...value], (element) => JSON.stringify(element, withKeysInOrder));
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Promise) throw new TypeError("a promise inside a value is not awaited");
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${value} is not JSON`);
  return value;
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function withKeysInOrder(key, value) {
  const json = asJson(key, value);
  return isPlainObject(json) ? Object.fromEntries(sortedBy(Object.entries(json), ([name]) => name)) : json;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isPlainObject(value) {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} textOf
 */
function sortedBy(items, textOf) {
  return items
    .map((item) => ({ item, text: textOf(item) }))
    .sort((a, b) => Number(a.text > b.text) - Number(a.text < b.text))
    .map(({ item }) => item);
}
