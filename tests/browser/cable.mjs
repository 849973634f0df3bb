// Passes connections on to a server of the test, until the test cuts them.

import { once } from "node:events";
import net from "node:net";

/** @param {number} port of the server */
export async function cableTo(port) {
  /** @type {net.Socket[]} */
  const sockets = [];
  const server = net.createServer((client) => {
    const far = net.connect(port, "127.0.0.1");
    sockets.push(client, far);
    const cut = () => [client, far].forEach((socket) => socket.destroy());
    for (const socket of [client, far]) socket.unref().on("error", cut).on("close", cut);
    client.pipe(far).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const own = /** @type {net.AddressInfo} */ (server.address()).port;
  return {
    address: `127.0.0.1:${own}`,
    pull() {
      server.close();
      sockets.splice(0).forEach((socket) => socket.destroy());
    },
    plug: () => once(server.listen(own, "127.0.0.1").unref(), "listening"),
  };
}
