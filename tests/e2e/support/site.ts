import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** One page on loopback, and a SearXNG that finds it. Gives its address. */
export async function serve(html) {
  const site = createServer((request, response) => {
    const results = [{ title: "The page", url: `http://${request.headers.host}/`, content: "Its start." }];
    if (request.url.startsWith("/search")) return response.end(JSON.stringify({ results }));
    response.writeHead(200, { "content-type": "text/html" }).end(html);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    site.close().closeAllConnections();
  });
  return `http://127.0.0.1:${site.address().port}/`;
}
