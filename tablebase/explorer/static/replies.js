// A cache of the server's replies. Drawing asks it for what it needs, and runs again when a reply
// arrives. A request that drawing no longer asks for is aborted, which also stops its search.

const MOST_CACHED = 300;

// Returns { value, version } or { error }. With an error, `refused` means that the input was at fault,
// and `canRetry` that asking again may help.
export async function ask(address, body, signal) {
  let response, answer;
  try {
    response = await fetch(address, { method: body === undefined ? "GET" : "POST", body, signal });
    answer = await response.json();
  } catch {
    return { error: "The server does not answer. Is `tb serve` still running?", canRetry: true };
  }
  if (response.ok) return { value: answer, version: response.headers.get("ETag") };
  return { error: answer.error, refused: [400, 413].includes(response.status) };
}

export class Replies {
  #requests = new Map(); // by address: a list, with one request for each body
  #wanted = new Set();
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  // Returns what `ask` does, or {} until the reply has arrived. Two options are tests of the value:
  //   isCacheable  it is kept after drawing stops asking for it
  //   mayChange    it is asked for again by `refresh`
  // With a `delay`, the request is sent only if it is still wanted after so many milliseconds.
  get(route, parameters = {}, { body, isCacheable, mayChange, delay } = {}) {
    const address = `api/${route}?${new URLSearchParams(parameters)}`;
    const sameAddress = this.#requests.get(address) ?? [];
    let request = sameAddress.find((each) => each.body === body);
    if (!request) {
      request = { address, body, isCacheable, mayChange, reply: {}, controller: new AbortController() };
      request.arrival = this.#send(request, delay);
      this.#requests.set(address, [...sameAddress, request]);
    }
    this.#wanted.add(request);
    return request.reply;
  }

  // Returns what `gather` does, and drops every request that it did not ask for, unless that is cacheable.
  keepOnlyUsedBy(gather) {
    this.#wanted.clear();
    const gathered = gather();
    const isFull = this.#requests.size > MOST_CACHED;
    const isKept = ({ reply, isCacheable }) => !isFull && reply.value && isCacheable?.(reply.value);
    this.#drop((request) => !this.#wanted.has(request) && !isKept(request));
    return gathered;
  }

  // Asks again for every reply that failed, or that the server could give only in part.
  retry() {
    this.#drop(({ reply: { error, value } }) => error || value?.busy);
    this.#redraw();
  }

  // Asks again for whatever new or repaired tables may change. The old replies show until the new arrive.
  async refresh() {
    this.#drop((request) => !this.#wanted.has(request));
    await Promise.all(
      [...this.#wanted].map(async (request) => {
        await request.arrival;
        const { value, error } = request.reply;
        if (error || (value && request.mayChange?.(value))) await this.#send(request);
      }),
    );
  }

  async #send(request, delay) {
    const { signal } = request.controller;
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    const reply = !signal.aborted && (await ask(request.address, request.body, signal));
    if (signal.aborted) return;
    request.reply = reply;
    this.#redraw();
  }

  #drop(isDropped) {
    for (const [address, requests] of this.#requests) {
      for (const request of requests.filter(isDropped)) request.controller.abort();
      const left = requests.filter((request) => !isDropped(request));
      if (left.length) this.#requests.set(address, left);
      else this.#requests.delete(address);
    }
  }
}
