// Talks to the server of `rummy play`. The page's own address holds the token that every request needs.

const NO_SERVER = "The server does not answer: rummy play may have stopped";
const RESTARTED = "rummy play was started again: open the new address that it printed";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const addressOf = (path, game) => `${path}${location.search}${game === undefined ? "" : `&game=${game}`}`;

// Gives what `read` makes of the response, or else a `problem`.
async function request(address, options, read) {
  try {
    const response = await fetch(address, options);
    return response.status === 403 ? { problem: RESTARTED } : await read(response);
  } catch {
    return { problem: NO_SERVER };
  }
}

function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return request(addressOf(path), body && post, (response) => response.json());
}

function downloadRecord(game) {
  return request(addressOf("/record", game), {}, async (response) => {
    Object.assign(element("a", ""), { href: URL.createObjectURL(await response.blob()), download: "rummy-record.json" }).click();
    return {};
  });
}
