// The one home of what the dashboard knows beyond a page's own elements.
//
// What says where the user is, such as a filter or a rank, is in the address instead, so that Back
// and links bring it back. Jobs and their results are the server's.

/** A value that is replaced, never changed in place, and tells its watchers of that. */
export class Value {
  #changes = new EventTarget();
  #value;

  constructor(value) {
    this.#value = value;
  }

  get value() {
    return this.#value;
  }

  set(value) {
    if (value === this.#value) return;
    this.#value = value;
    this.#changes.dispatchEvent(new Event("change"));
  }

  /** Call `listener` now, and after each change until `signal` aborts. */
  watch(signal, listener) {
    this.#changes.addEventListener("change", () => listener(this.#value), { signal });
    listener(this.#value);
  }
}

// With storage turned off or full, a value lasts as long as the page.
function read(storage, key) {
  try {
    return window[storage].getItem(key);
  } catch {
    return null;
  }
}

function write(storage, key, text) {
  try {
    if (text === null) window[storage].removeItem(key);
    else window[storage].setItem(key, text);
  } catch {}
}

/** A text that all tabs share, and that later visits find again. */
class Shared extends Value {
  constructor(key) {
    super(read("localStorage", key) ?? "");
    this.key = key;
    const catchUp = () => super.set(read("localStorage", key) ?? "");
    addEventListener("storage", catchUp);
    addEventListener("pageshow", catchUp);
  }

  set(text) {
    write("localStorage", this.key, text);
    super.set(text);
  }
}

const THIS_TAB = ["sessionStorage"];
// Each tab has its own value, and a new tab begins with the value that was changed last.
const FOR_GOOD = ["sessionStorage", "localStorage"];

/** A value that outlives a reload. Null is not stored. */
class Kept extends Value {
  constructor(name, storages) {
    const key = `${location.pathname} ${name}`; // a proxy may have several servers on one site
    super(JSON.parse(storages.map((storage) => read(storage, key)).find(Boolean) ?? "null"));
    Object.assign(this, { key, storages });
  }

  set(value) {
    const text = value === null ? null : JSON.stringify(value);
    for (const storage of this.storages) write(storage, this.key, text);
    super.set(value);
  }
}

// A new database counts its jobs from 1 again, so an id alone could name another job's values.
const nameOf = (job) => `job ${job.id} of ${job.created_at}`;

export const token = new Shared("token");
export const theme = new Shared("theme");

/** The server's answer to GET /api/service, as of the last change of page. */
export const service = new Value({ read_only: true });
export const mayChange = () => !service.value.read_only;

/** The options that a job's form has, as GET /api/dashboard/options declares them. */
export const declaredOptions = new Value([]);

/** The names of the service's parts that are down, or null before the first look. */
export const down = new Value(null);

/** The form for a new job, with its earlier and undone states. Only draft.js changes it. */
export const drafts = new Kept("drafts", FOR_GOOD);
export const openPanel = new Kept("panel", THIS_TAB);

/** The submission that got no answer, with the key that makes it safe to send again. */
export const unanswered = new Kept("unanswered", THIS_TAB);

/** The address of the list of jobs, with the page and the filters that it last had. */
export const lastList = new Kept("list", THIS_TAB);

/** How far the list of jobs, or a batch, was scrolled when it was left. */
export const lastScroll = (name) => new Kept(`scroll of ${name}`, THIS_TAB);

/** The turns that have been played on a job, from its own start or from the hardest. */
export const gameOn = (job, start) => new Kept(`game on ${nameOf(job)}, ${start}`, FOR_GOOD);

/** What is typed in the fields for a stopped job's new limits. */
export const newLimitsOf = (job) => new Kept(`limits of ${nameOf(job)}`, THIS_TAB);
