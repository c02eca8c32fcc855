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
import { createInterface } from "node:readline";
import { isDeepStrictEqual } from "node:util";

globalThis.console = new Console(process.stderr);

/** Throw this for a history that the subject cannot express. It is skipped, and counted. */
export class Unsupported extends Error {}

/** A mistake in the adapter, rather than a fault in the subject. */
class SetupError extends Error {}

/**
 * Replicas are changed in place; wrap an immutable one in an object.
 *
 * @template Replica
 * @typedef {object} Subject
 * @property {(name: string) => Replica} create
 * @property {(replica: Replica, name: string, ...args: any[]) => any} update
 *   Makes an update. Returns its delta, if there is a `deliver`.
 * @property {(replica: Replica) => unknown} read A Set becomes a sorted array, and a Map an object.
 * @property {(replica: Replica, other: Replica) => unknown} [merge] For `sync`.
 * @property {(replica: Replica, delta: any) => unknown} [deliver] For the other delivery modes.
 * @property {(replica: Replica) => Replica} [restart] Saves it, and returns it loaded again.
 * @property {(replica: Replica) => unknown} [state]
 *   All of its state, which lets the search go much deeper.
 * @property {(replica: Replica) => Record<string, unknown>} [report]
 *   What its type also reports, such as `{clocks: 3}`.
 * @property {(replica: Replica) => Replica} [copy]
 *   What it merges in a sync with itself; by default a deep copy.
 */

/**
 * Answers requests until stdin ends.
 *
 * @template Replica
 * @param {Subject<Replica>} subject
 */
export function serve(subject) {
  createInterface({ input: process.stdin }).on("line", (line) => {
    let answer;
    try {
      answer = lineOf(answerFrom(subject, replay(subject, JSON.parse(line))));
    } catch (error) {
      answer = JSON.stringify(causeOf(error));
    }
    process.stdout.write(answer + "\n");
  });
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {{replicas: string[], events: any[][]}} request
 */
function replay(subject, request) {
  const { merge = missing("merge"), deliver = missing("deliver"), restart = missing("restart") } = subject;
  const { copy = (replica) => copyIfPossible(replica, merge) } = subject;
  const replicas = request.replicas.map((name) => subject.create(name));
  const places = new Map(request.replicas.map((name, place) => [name, place]));
  /** @param {string} name */
  const at = (name) => places.get(name) ?? -1;
  /** @type {unknown[]} */
  const deltas = [];
  request.events.forEach(([kind, first, ...rest], index) => {
    if (kind === "sync" || kind === "send") {
      const source = replicas[at(first)];
      merge(replicas[at(rest[0])], first === rest[0] ? copy(source) : source);
    } else if (kind === "deliver") deliver(replicas[at(rest[0])], deltas[first]);
    else if (kind === "restart") replicas[at(first)] = restart(replicas[at(first)]);
    else deltas[index] = subject.update(replicas[at(first)], kind, ...rest);
  });
  return replicas;
}

/**
 * @template Replica
 * @param {Replica} replica
 * @param {(replica: Replica, other: Replica) => unknown} merge
 * @returns {Replica}
 */
function copyIfPossible(replica, merge) {
  const clone = () => Object.setPrototypeOf(structuredClone(replica), Object.getPrototypeOf(replica));
  try {
    const twin = clone();
    if (!isDeepStrictEqual(twin, replica)) return replica;
    merge(clone(), clone()); // Throws if it needs private fields, which a clone lacks.
    return twin;
  } catch {
    return replica;
  }
}

/**
 * @param {string} name
 * @returns {(...args: unknown[]) => never}
 */
function missing(name) {
  return () => {
    throw new SetupError(`this history needs \`${name}\`, which serve() was not given`);
  };
}

/**
 * @template Replica
 * @param {Subject<Replica>} subject
 * @param {Replica[]} replicas
 */
function answerFrom(subject, replicas) {
  /** @type {Record<string, unknown[]>} */
  const answer = { values: replicas.map((replica) => subject.read(replica)) };
  if (subject.state) answer.states = replicas.map((replica) => subject.state?.(replica));
  for (const replica of subject.report ? replicas : []) {
    const report = subject.report?.(replica);
    if (!isPlainObject(report)) throw new SetupError("`report` must return an object, such as {clocks: 3}");
    for (const [key, value] of Object.entries(report)) (answer[key] ??= []).push(value);
  }
  return answer;
}

/** @param {unknown} error */
function causeOf(error) {
  if (error instanceof Unsupported) return { unsupported: error.message };
  return error instanceof SetupError ? { setup: error.message } : { error: String(error) };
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
