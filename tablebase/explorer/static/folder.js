// Notices changes in the server's folder of tables, and says what is wrong with it.

import { setText } from "./page.js";
import { ask } from "./replies.js";

const POLL_MS = 2000;

export const getFolder = (replies) => replies.get("folder", {}, { mayChange: () => true });

// Calls `update` whenever a table has been built, repaired or removed since the page was drawn.
export async function watchFolder(replies, update) {
  if (!document.hidden && getFolder(replies).value) {
    const reply = await ask("api/folder");
    if (reply.value && JSON.stringify(reply) !== JSON.stringify(getFolder(replies))) await update();
  }
  setTimeout(watchFolder, POLL_MS, replies, update);
}

export function drawEmptyFolder(folder) {
  const isEmpty = folder?.materials.length === 0;
  setText("#no-tables", isEmpty && `No tables are built yet, so every position is searched. To build them, run \`${folder.build_command}\``);
}
