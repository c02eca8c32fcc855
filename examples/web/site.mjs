// One site's web application. Nothing in it knows that its Redis is a Joinery.

import { RedisStore as SessionStore } from "connect-redis";
import express from "express";
import { rateLimit } from "express-rate-limit";
import session from "express-session";
import { RedisStore as LimitStore } from "rate-limit-redis";
import { createClient } from "redis";

/**
 * @param {string} name
 * @param {string} url of this site's own member
 * @param {string} secret signs the cookies, so every site has the same
 */
export async function site(name, url, secret) {
  const redis = await createClient({ url }).on("error", () => {}).connect(); // It reconnects.
  const app = express();

  app.use(rateLimit({
    windowMs: 60_000,
    limit: 100,
    store: new LimitStore({ sendCommand: (...words) => redis.sendCommand(words) }),
  }));
  app.use(session({
    store: new SessionStore({ client: redis }),
    secret,
    resave: false, // Saving an unchanged session could undo a logout at the other site.
    saveUninitialized: false,
  }));

  app.get("/", async (request, response) => {
    const { user = "nobody" } = /** @type {{user?: string}} */ (request.session);
    const visits = await redis.incr("visits");
    response.type("text").send(`site: ${name}\nuser: ${user}\nvisits: ${visits}\n`);
  });
  app.get("/login/:user", (request, response) => {
    Object.assign(request.session, { user: request.params.user });
    request.session.save(() => response.redirect("/"));
  });
  app.get("/logout", (request, response) => request.session.destroy(() => response.redirect("/")));
  return app;
}
