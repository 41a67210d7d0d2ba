// A pool worker that counts the words of {"text": "..."}:
//   ./sluice work texts --pool 'node examples/word-count.js'
'use strict';
const readline = require('node:readline');

/** Thrown for a task that can never succeed. Any other error is retried. */
class Reject extends Error {}

async function handle(task) {
  const text = task.payload?.text;
  if (typeof text !== 'string') {
    throw new Reject('the payload needs a "text" string');
  }
  const words = text.split(/\s+/).filter(Boolean).length;
  console.error(`${words} words`);
  return { words };
}

async function main() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const task = JSON.parse(line);
    let reply;
    try {
      reply = { ok: true, result: await handle(task) };
    } catch (error) {
      reply = { ok: false, error: error.message, retry: !(error instanceof Reject) };
    }
    console.log(JSON.stringify({ id: task.id, ...reply }));
  }
}

main();
