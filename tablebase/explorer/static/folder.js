// Notices changes in the server's folder of tables, and says what is wrong with it.

import { setText, withCommas } from "./page.js";
import { ask } from "./replies.js";

const POLL_MS = 2000;
const MOST_NAMED = 8;

export const getFolder = (replies) => replies.get("folder", {}, { mayChange: () => true });

// Calls `update` whenever a table has been built, repaired or removed since the page was drawn.
export async function watchFolder(replies, update) {
  if (!document.hidden && getFolder(replies).value) {
    const reply = await ask("api/folder");
    if (reply.value && JSON.stringify(reply) !== JSON.stringify(getFolder(replies))) await update();
  }
  setTimeout(watchFolder, POLL_MS, replies, update);
}

// Splits a table's error into its `cause` and the `repair` that serves all tables. Some errors have other remedies.
export function readDamage(error) {
  const [, cause = error, repair] = error.match(/([^\\/]+ is damaged .*)\. (Run `.*`)/) ?? [];
  return { cause, repair };
}

// Names the damaged tables that a repair mends, and gives its command once. Each table is { material, error }.
export function repairAdvice(tables) {
  const damaged = tables.filter(({ error }) => error && readDamage(error).repair);
  const names = damaged.slice(0, MOST_NAMED).map(({ material }) => material).join(", ");
  const more = damaged.length > MOST_NAMED ? ` and ${withCommas(damaged.length - MOST_NAMED)} more` : "";
  return names && `${names}${more} ${damaged.length > 1 ? "are" : "is"} damaged. ${readDamage(damaged[0].error).repair}`;
}

export function drawEmptyFolder(folder) {
  const isEmpty = folder?.materials.length === 0;
  setText("#no-tables", isEmpty && `No tables are built yet, so every position is searched. To build them, run \`${folder.build_command}\``);
}
