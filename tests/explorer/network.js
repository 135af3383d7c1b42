// Runs before the page's own scripts, so that a test can hold back or fail its requests.

window.network = {
  held: null, // a request whose address contains this text waits for `release`
  failing: null, // a request whose address contains this text fails
  mishap: () => ({ delay: 0, fails: false }),
};
const released = new Promise((resolve) => (network.release = resolve));

const realFetch = fetch;
window.fetch = async (address, options) => {
  const { delay, fails } = network.mishap();
  if (fails || (network.failing && address.includes(network.failing))) throw new TypeError("Failed to fetch");
  if (network.held && address.includes(network.held)) await released;
  // A delayed reply can no longer be aborted, so it reaches the page even after its position is gone.
  const response = await realFetch(address, options);
  const body = await response.text();
  await new Promise((resolve) => realTimeout(resolve, delay));
  return new Response(body, { status: response.status, headers: response.headers });
};

// The pause before each of the computer's moves passes more quickly.
const realTimeout = setTimeout;
window.setTimeout = (action, ms = 0, ...rest) => realTimeout(action, ms / 5, ...rest);
