import { config } from "kitrun";
import * as downloads from "kitrun/downloads";
import * as store from "kitrun/store";

export const kit = { config: { COLOUR: "red", PIN: { secret: true } }, permissions: { tools: ["hello"] } };

export async function fill() {
  await store.set("温度", { celsius: 21.5 });
  await store.set("lease", "held", { ttl: 3e9 });
  await store.increment("count", 41);
  await downloads.save("résumé.txt", "kept");
  return (await downloads.link("résumé.txt", { ttl: 1e9 })).url;
}

export async function show() {
  const { entries } = await store.list();
  return [config.COLOUR, config.PIN, JSON.stringify(entries), await downloads.read("résumé.txt", "utf8")].join(" ");
}
