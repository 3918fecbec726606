// A certified OpenID provider. Its own pages sign in anyone who is in accounts.json.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [library, port, redirect] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(library));
const client = { client_id: "mori", client_secret: "secret", redirect_uris: [redirect] };
new Provider(`http://127.0.0.1:${port}`, {
  clients: [client],
  claims: { email: ["email", "email_verified"], profile: ["preferred_username", "groups"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, ...JSON.parse(readFileSync("accounts.json"))[sub] }),
  }),
}).listen(Number(port), "127.0.0.1");
