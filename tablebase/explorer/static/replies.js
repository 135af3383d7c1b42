// The server's replies. Drawing asks for what it needs, and is run again when that has come.
// A request that a drawing no longer asks for is aborted, which also stops its search.

const MOST_KEPT = 300;

async function ask(address, body, signal) {
  let response, answer;
  try {
    response = await fetch(address, { method: body === undefined ? "GET" : "POST", body, signal });
    answer = await response.json();
  } catch {
    return { error: "The server does not answer. Is `tb serve` still running?" };
  }
  return response.ok ? { value: answer } : { error: answer.error, refused: [400, 413].includes(response.status) };
}

export class Replies {
  #requests = new Map();
  #wanted = new Set();
  #redraw;

  constructor(redraw) {
    this.#redraw = redraw;
  }

  // Gives { value }, { error, refused } or, until the reply has come, {}.
  // A value that `lasts` is kept for when its state is visited again.
  get(route, parameters = {}, { body, lasts } = {}) {
    const address = `/api/${route}?${new URLSearchParams(parameters)}`;
    const same = this.#requests.get(address) ?? [];
    const request = same.find((each) => each.body === body) ?? this.#send(address, body, lasts);
    if (!same.includes(request)) this.#requests.set(address, [...same, request]);
    this.#wanted.add(request);
    return request.reply;
  }

  // Runs `draw`, then lets go of all that it did not ask for.
  during(draw) {
    this.#wanted.clear();
    draw();
    const isFull = this.#requests.size > MOST_KEPT;
    this.#drop((request) => !this.#wanted.has(request) && (isFull || !request.lasts));
  }

  retry() {
    this.#drop(({ reply }) => reply.error || reply.value?.busy);
    this.#redraw();
  }

  #send(address, body, lasts) {
    const request = { body, reply: {}, controller: new AbortController() };
    const { signal } = request.controller;
    ask(address, body, signal).then((reply) => {
      if (signal.aborted) return;
      Object.assign(request, { reply, lasts: reply.value && lasts?.(reply.value) });
      this.#redraw();
    });
    return request;
  }

  #drop(isDone) {
    for (const [address, requests] of this.#requests) {
      for (const request of requests.filter(isDone)) request.controller.abort();
      const left = requests.filter((request) => !isDone(request));
      if (left.length) this.#requests.set(address, left);
      else this.#requests.delete(address);
    }
  }
}
