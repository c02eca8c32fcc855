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
// What the subject logs goes to stderr.

import { Console } from "node:console";
import { createInterface } from "node:readline";

globalThis.console = new Console(process.stderr);

/** Throw this for a history that the subject cannot express. It is skipped, and counted. */
export class Unsupported extends Error {}

/**
 * Replicas are changed in place; wrap an immutable one in an object.
 *
 * @template Replica
 * @typedef {object} Subject
 * @property {(name: string) => Replica} create
 * @property {(replica: Replica, name: string, ...args: any[]) => any} update
 *   Makes an update. Returns its delta, if there is a `deliver`.
 * @property {(replica: Replica) => unknown} read A Set becomes an array, and a Map an object.
 * @property {(replica: Replica, other: Replica) => unknown} [merge] For `sync`.
 * @property {(replica: Replica, delta: any) => unknown} [deliver] For the other delivery modes.
 * @property {(replica: Replica) => Replica} [restart] Saves it, and returns it loaded again.
 * @property {(replica: Replica) => unknown} [state]
 *   All of its state, which lets the search go much deeper.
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
      answer = JSON.stringify(replay(subject, JSON.parse(line)), asJson);
    } catch (error) {
      const cause = error instanceof Unsupported ? { unsupported: error.message } : { error: String(error) };
      answer = JSON.stringify(cause);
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
  const replicas = request.replicas.map((name) => subject.create(name));
  const places = new Map(request.replicas.map((name, place) => [name, place]));
  /** @param {string} name */
  const at = (name) => places.get(name) ?? -1;
  /** @type {unknown[]} */
  const deltas = [];
  request.events.forEach(([kind, first, ...rest], index) => {
    if (kind === "sync" || kind === "send") merge(replicas[at(rest[0])], replicas[at(first)]);
    else if (kind === "deliver") deliver(replicas[at(rest[0])], deltas[first]);
    else if (kind === "restart") replicas[at(first)] = restart(replicas[at(first)]);
    else deltas[index] = subject.update(replicas[at(first)], kind, ...rest);
  });
  const values = replicas.map((replica) => subject.read(replica));
  return { values, states: subject.state && replicas.map((replica) => subject.state?.(replica)) };
}

/**
 * @param {string} name
 * @returns {(...args: unknown[]) => never}
 */
function missing(name) {
  return () => {
    throw new Error(`this history needs \`${name}\`, which serve() was not given`);
  };
}

/**
 * Left to itself, JSON.stringify would turn each of these into {} or null.
 *
 * @param {string} _key
 * @param {unknown} value
 */
function asJson(_key, value) {
  if (value instanceof Set) return [...value];
  if (value instanceof Map) return Object.fromEntries(value);
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`${value} is not JSON`);
  return value;
}
