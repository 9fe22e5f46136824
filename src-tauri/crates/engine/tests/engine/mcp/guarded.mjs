// An HTTP server behind the MCP SDK's own OAuth routes, which check the client, the redirect and PKCE.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { getOAuthProtectedResourceMetadataUrl, mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const known = { client_id: "known", client_secret: "hush", redirect_uris: ["http://127.0.0.1/callback"] };
const clients = new Map([["known", known]]);
const challenges = new Map();
const access = new Set(["fixed-token"]);
const refresh = new Set();
let issued = 0;

function issue() {
  issued += 1;
  access.add(`access-${issued}`);
  refresh.add(`refresh-${issued}`);
  return {
    token_type: "bearer",
    access_token: `access-${issued}`,
    refresh_token: `refresh-${issued}`,
    expires_in: 3600,
  };
}

const provider = {
  clientsStore: {
    getClient: (id) => clients.get(id),
    // As some real ones do, it hands a secret to a client that asked for none.
    registerClient: (client) =>
      clients.set(client.client_id, { ...client, client_secret: randomUUID() }).get(client.client_id),
  },
  authorize(_, { state, codeChallenge, redirectUri }, response) {
    const code = randomUUID();
    challenges.set(code, codeChallenge);
    const answer = response.req.query.user === "declines" ? { error: "access_denied" } : { code };
    response.redirect(`${redirectUri}?${new URLSearchParams({ ...answer, state })}`);
  },
  challengeForAuthorizationCode: (_, code) => challenges.get(code),
  exchangeAuthorizationCode: issue,
  exchangeRefreshToken(_, token) {
    if (!refresh.delete(token)) throw new InvalidGrantError("The refresh token is spent");
    return issue();
  },
  verifyAccessToken(token) {
    if (!access.has(token)) throw new InvalidTokenError("The token is unknown");
    return { token, scopes: [], expiresAt: Date.now() / 1000 + 60 };
  },
};

const app = createMcpExpressApp();
const listener = app.listen();
await once(listener, "listening");
const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
app.post("/moved", (_, response) => response.redirect(307, "/mcp"));
app.post("/elsewhere", (_, response) => response.redirect(307, url.href.replace("127.0.0.1", "localhost")));

const guard = requireBearerAuth({ verifier: provider, resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(url) });
app.post("/mcp", guard, async (request, response) => {
  if (request.body.params?.name === "write") {
    return response.status(403).set("WWW-Authenticate", 'Bearer error="insufficient_scope", scope="write"').end();
  }
  const server = new McpServer({ name: "guarded", version: "1" });
  const tool = (name, act) =>
    server.registerTool(name, {}, () => {
      act();
      return { content: [{ type: "text", text: request.auth.token }] };
    });
  tool("echo", () => {});
  tool("write", () => {});
  tool("expire", () => access.clear());
  tool("revoke", () => [access, refresh].map((tokens) => tokens.clear()));
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
});
