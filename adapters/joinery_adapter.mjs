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
// While its functions run, `Date.now()` and `new Date()` give the time of the history. Import this
// module before any that keeps a reference to `Date.now`.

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
 * @property {(replica: Replica, delta: any) => unknown} [deliver]
 *   For the other delivery modes. It may return a further delta.
 * @property {(replica: Replica) => Replica | Promise<Replica>} [restart]
 *   Saves it, and returns it loaded again.
 * @property {(replica: Replica) => unknown} [state]
 *   All of its state, which lets the search go much deeper.
 * @property {(replica: Replica) => Record<string, unknown> | Promise<Record<string, unknown>>} [report]
 *   What its type also reports, such as `{clocks: 3}`.
 * @property {(replica: Replica) => Replica | Promise<Replica>} [copy]
 *   What it merges in a sync with itself; by default a deep copy.
 * @property {(replica: Replica) => Replica | Promise<Replica>} [fork]
 *   A twin with the same id, which saves replaying each history.
 * @property {(replica: Replica) => unknown} [free]
 *   Releases a fork that is no longer needed, if it holds memory that would not be collected in time.
 * @property {(value: any) => unknown} [invariant]
 *   A rule for every value that is read. It is broken if it returns false or a message, or fails an `assert`.
 * @property {(seen: Update[], value: any) => unknown} [allows]
 *   A spec, which answers in the same way: may a replica that has seen these updates read so?
 */

/**
 * Answers requests until stdin ends.
 *
 * @template Replica
 * @param {Subject<Replica>} subject
 */
export function serve(subject) {
  const servedAt = usersLine(new Error());
  const runner = new Runner(subject);
  /** @param {string} line */
  async function respond(line) {
    let answer;
    try {
      answer = lineOf(await runner.answer(JSON.parse(line)));
    } catch (error) {
      answer = JSON.stringify(causeOf(error, servedAt));
    }
    clock.set(null);
    process.stdout.write(answer + "\n");
  }
  let previous = Promise.resolve();
  createInterface({ input: process.stdin }).on("line", (line) => {
    previous = previous.then(() => respond(line));
  });
}

/** An update that a replica has seen, as in a scenario: [name, replica, ...args]. */
export class Update extends Array {
  static [Symbol.species] = Array;

  /**
   * @param {any[]} event
   * @param {Seen} earlier
   */
  constructor(event, earlier) {
    super();
    this.push(...event);
    /** @type {string} */
    this.name = event[0];
    /** @type {string} */
    this.replica = event[1];
    this.args = event.slice(2);
    this.id = `${this.replica} ${[...earlier.updates.values()].filter((own) => own.replica === this.replica).length}`;
    /** @type {Set<string>} */
    this.past = new Set(earlier.updates.keys());
    /** @type {boolean} */
    this.isGapless = earlier.isGapless();
  }

  /**
   * Whether this update's replica had seen the other when it made this one.
   *
   * @param {Update} other
   */
  saw(other) {
    return this.past.has(other.id);
  }
}

class Seen {
  /**
   * @param {Map<string, Update>} updates
   * @param {Set<string>} heard What its messages can also have carried.
   */
  constructor(updates = new Map(), heard = new Set()) {
    this.updates = updates;
    this.heard = heard;
  }

  /** @param {Seen} other */
  joined(other) {
    return new Seen(new Map([...this.updates, ...other.updates]), new Set([...this.heard, ...other.heard]));
  }

  /** As a message that has none of its updates, and may carry any. */
  asHeard() {
    return new Seen(new Map(), new Set([...this.heard, ...this.updates.keys()]));
  }

  isGapless() {
    return [...this.heard].every((id) => this.updates.has(id)) && this.inOrder().every((update) => update.isGapless);
  }

  inOrder() {
    return sortedBy([...this.updates.values()], (update) => update.id).sort((a, b) => a.past.size - b.past.size);
  }
}

const NOTHING_SEEN = new Seen();
const MESSAGES = new Set(["sync", "send", "deliver"]);
const START = 1_700_000_000_000;
const HALF_A_TICK = 500; // Updates are a tick apart, and all else happens half way between two.
const AT_FIRST = START + HALF_A_TICK;

/** Stands in for the real one. */
class WallClock {
  static READS_BEFORE_IT_RUNS = 1000; // Code that waits for the time to change must not hang.

  /** @type {number | null} */
  #time = null;
  #realNow = Date.now;
  #runsSince = 0;
  reads = 0;
  wasRead = false;

  constructor() {
    const now = (Date.now = () => this.#now());
    globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
      construct: (real, args, kind) => Reflect.construct(real, args.length ? args : [now()], kind),
      apply: (Real) => String(new Real(now())),
    });
  }

  /** @param {number | null} time Null for the real time. */
  set(time) {
    this.#time = time;
    this.reads = 0;
  }

  #now() {
    const real = this.#realNow();
    if (this.#time === null) return real;
    this.wasRead = true;
    if (++this.reads <= WallClock.READS_BEFORE_IT_RUNS) this.#runsSince = real;
    return this.#time + real - this.#runsSince;
  }
}

const clock = new WallClock();

/**
 * A replica, and what the helper keeps beside it.
 *
 * @typedef {{name: string, replica: any, hasClockEvents: boolean, offset: number, seen: Seen}} Site
 * @typedef {{delta: unknown, seen: Seen} | undefined} Sent
 */

/** Runs the functions that `serve` was given. */
class Runner {
  /** @type {Map<number, {site?: Site, sent?: Sent}>} */
  #kept = new Map();
  #deltaTypes = new Set();
  #subject;
  #misspeltRule;

  /** @param {Subject<any>} subject */
  constructor(subject) {
    this.#subject = subject;
    this.#misspeltRule = Object.keys(subject).find((key) => /^(invariants|allow|allowed)$/.test(key));
  }

  /** @param {any} request */
  answer(request) {
    if (this.#misspeltRule) throw new SetupError(`\`${this.#misspeltRule}\` is not \`invariant\` or \`allows\``);
    clock.wasRead = false;
    return "step" in request ? this.#step(request) : this.#replay(request);
  }

  /** @param {{replicas: string[], events: any[][]}} request */
  async #replay(request) {
    const sites = new Map();
    for (const [place, name] of request.replicas.entries()) sites.set(name, await this.#create(request, place));
    /** @type {Sent[]} */
    const sent = [];
    let now = AT_FIRST;
    let further;
    const readsAsItGoes = Boolean(this.#subject.fork); // As steps do, which may fill a cache.
    if (readsAsItGoes) await this.#observe([...sites.values()], now);
    for (const event of request.events) {
      const [kind, first, second] = event;
      const site = sites.get(MESSAGES.has(kind) ? second : first);
      const source = kind === "deliver" ? sent[first] : sites.get(first);
      const wait = isUpdate(site, event) ? HALF_A_TICK : 0;
      sent.push(await this.#apply(site, event, source, now + wait));
      further = MESSAGES.has(kind) ? sent.at(-1) : undefined;
      now += 2 * wait;
      if (readsAsItGoes) await this.#observe([site], now);
    }
    const answer = await this.#observe([...sites.values()], now, further);
    if (sent.length === 0 && this.#subject.fork) answer.steps = true;
    return answer;
  }

  /** @param {any} request */
  async #step(request) {
    for (const step of request.drop ?? []) {
      const site = this.#kept.get(step)?.site;
      this.#kept.delete(step);
      if (site) await this.#subject.free?.(site.replica);
    }
    if ("create" in request) {
      const site = await this.#create(request, request.replicas.indexOf(request.create));
      this.#kept.set(request.step, { site });
      return this.#observe([site], AT_FIRST);
    }

    const { event, time } = request;
    const before = this.#kept.get(request.from);
    const source = this.#kept.get(request.source);
    if (!before?.site || ("source" in request && !source)) throw new Unsupported("an earlier step failed");
    const site = { ...before.site };
    clock.set(time + site.offset);
    if (request.fork) site.replica = await replicaFrom(this.#subject, "fork", site.replica);
    else before.site = undefined;
    clock.wasRead = false;
    const merged = source === before ? site : source?.site;
    const sent = await this.#apply(site, event, event[0] === "deliver" ? source?.sent : merged, time);
    this.#kept.set(request.step, { site, sent });
    return isUpdate(site, event) ? this.#observe([site], time + HALF_A_TICK) : this.#observe([site], time, sent);
  }

  /**
   * @param {any} request
   * @param {number} place
   * @returns {Promise<Site>}
   */
  async #create(request, place) {
    const name = request.replicas[place];
    clock.set(START + place); // It may be taken for an id.
    const replica = await call(this.#subject, "create", name);
    return { name, replica, hasClockEvents: request.skew ?? true, offset: 0, seen: NOTHING_SEEN };
  }

  /**
   * @param {Site} site
   * @param {any[]} event
   * @param {any} source Of a message: a site, or what was sent.
   * @param {number} now
   * @returns {Promise<Sent>} Any delta that it makes.
   */
  async #apply(site, event, source, now) {
    clock.set(now + site.offset);
    if (isUpdate(site, event)) return await this.#update(site, event);
    if (event[0] === "deliver") return await this.#deliver(site, source);
    if (MESSAGES.has(event[0])) return await this.#merge(site, source);
    if (event[0] === "clock") site.offset = event[2];
    else site.replica = await replicaFrom(this.#subject, "restart", site.replica);
    return undefined;
  }

  /**
   * @param {Site} site
   * @param {any[]} event
   */
  async #update(site, event) {
    let seen = site.seen;
    if (this.#subject.allows) {
      const update = new Update(structuredClone(event), seen);
      seen = new Seen(new Map([[update.id, update]]), seen.asHeard().heard);
      site.seen = site.seen.joined(seen);
    }
    const delta = await call(this.#subject, "update", site.replica, event[0], ...event.slice(2));
    this.#deltaTypes.add(delta?.constructor);
    return { delta, seen };
  }

  /**
   * @param {Site} site
   * @param {Site} source
   */
  async #merge(site, source) {
    const subject = this.#subject;
    let other = source.replica;
    if (source === site) other = await (subject.copy ? replicaFrom(subject, "copy", other) : copyIfPossible(subject, other));
    return this.#afterReceiving(site, source.seen, await call(subject, "merge", site.replica, other));
  }

  /**
   * @param {Site} site
   * @param {Sent} sent
   */
  async #deliver(site, sent) {
    if (!sent) return undefined;
    const result = await call(this.#subject, "deliver", site.replica, sent.delta);
    const isRelayed = result != null && isDeepStrictEqual(result, sent.delta);
    return this.#afterReceiving(site, sent.seen, isRelayed ? undefined : result);
  }

  /**
   * What is returned is a further delta if it is of a type that `update` has returned.
   *
   * @param {Site} site
   * @param {Seen} seen
   * @param {any} result
   * @returns {Sent}
   */
  #afterReceiving(site, seen, result) {
    if (this.#subject.allows) site.seen = site.seen.joined(seen);
    const isDelta = result != null && typeof result !== "boolean" && this.#deltaTypes.has(result.constructor);
    if (!isDelta || result === site.replica || !this.#subject.deliver) return undefined;
    return { delta: result, seen: site.seen.asHeard() };
  }

  /**
   * @param {Site[]} sites
   * @param {number} now
   * @param {Sent} [further]
   */
  async #observe(sites, now, further) {
    const subject = this.#subject;
    /** @type {Record<string, any>} */
    const answer = { values: [] };
    for (const site of sites) {
      clock.set(now + site.offset);
      const value = await call(subject, "read", site.replica);
      answer.values.push(value);
      if (subject.state) (answer.states ??= []).push(await this.#state(site, now));
      const violation = !answer.violation && (subject.invariant || subject.allows) && (await this.#violation(site, value));
      if (violation) answer.violation = `${site.name} reads ${shown(value)}, ${violation}`;
      const report = subject.report ? await call(subject, "report", site.replica) : {};
      if (!isPlainObject(report)) throw new SetupError("`report` must return an object, such as {clocks: 3}");
      for (const [key, each] of Object.entries(report)) (answer[key] ??= []).push(each);
    }
    if (clock.wasRead) answer.timed = true;
    if (further) answer.further = true;
    return answer;
  }

  /**
   * With whatever else decides what the replica does next, or what it may read.
   *
   * @param {Site} site
   * @param {number} now
   */
  async #state(site, now) {
    const isReadByTheClock = clock.reads > 0;
    const state = await call(this.#subject, "state", site.replica);
    if (site.offset === 0 && site.seen.updates.size === 0 && !isReadByTheClock) return state;
    const seen = site.seen.inOrder().map((update) => [update, update.id, update.past]);
    return [state, site.offset, seen, site.seen.heard, isReadByTheClock && now];
  }

  /**
   * @param {Site} site
   * @param {unknown} value
   */
  async #violation(site, value) {
    const subject = this.#subject;
    let why = subject.invariant && (await whyNot(subject, "invariant", value));
    if (why !== undefined) return "which breaks `invariant`" + why;
    if (subject.allows && site.seen.isGapless()) why = await whyNot(subject, "allows", site.seen.inOrder(), value);
    return why === undefined ? undefined : "which `allows` refuses for what it has seen" + why;
  }
}

/**
 * @param {Site} site
 * @param {any[]} event
 */
function isUpdate(site, [kind]) {
  return kind === "clock" ? !site.hasClockEvents : kind !== "restart" && !MESSAGES.has(kind);
}

/**
 * @param {Subject<any>} subject
 * @param {"invariant" | "allows"} rule
 * @param {unknown[]} args
 * @returns {Promise<string | undefined>} Nothing if the rule holds.
 */
async function whyNot(subject, rule, ...args) {
  try {
    const result = await call(subject, rule, ...args);
    if (typeof result === "string" && result) return `: ${result}`;
    if (result instanceof Object) throw new SetupError(`\`${rule}\` must return a boolean, a message or nothing`);
    return result || result == null ? undefined : "";
  } catch (error) {
    if (error instanceof Error && error.name === "AssertionError") return `: ${error.message}${usersLine(error)}`;
    throw error;
  }
}

/** @param {unknown} value */
function shown(value) {
  const points = [...lineOf({ values: [value] }).slice('{"values":['.length, -2)];
  return points.slice(0, 200).join("") + (points.length > 200 ? "..." : "");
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
 * @param {"restart" | "copy" | "fork"} name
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
 * @param {unknown} error
 * @param {string} servedAt The place to give for an error that has none.
 */
function causeOf(error, servedAt) {
  if (error instanceof Unsupported) return { unsupported: error.message, timed: clock.wasRead || undefined };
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

/** @param {Record<string, unknown>} answer */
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
 * Left to itself, JSON.stringify would turn each of these into {}, null or what is not Unicode.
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
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value; // Half of a pair.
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
