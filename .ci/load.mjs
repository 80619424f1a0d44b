// @ts-check
// Runs statements through the installed package, and prints each one's value. Usage: load.mjs DATABASE SQL...
import assert from "node:assert";
import { createRequire } from "node:module";
import { getLoadablePath, load } from "psyql";

const require = createRequire(import.meta.url);
const Database = require("better-sqlite3");
assert.equal(require("psyql").getLoadablePath(), getLoadablePath());

const db = new Database(process.argv[2]);
load(db);
for (const statement of process.argv.slice(3)) {
  console.log(String(db.prepare(statement).pluck().get()));
}
