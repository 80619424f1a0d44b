// @ts-check
// Scores one person's answers, as a web service would, and names the item to ask next.
// node docs/examples/score.js build/psyql.so exam.db, where exam.db holds testdata/load.sql
const Database = require("better-sqlite3");

const [library, path] = process.argv.slice(2);
const db = new Database(path, { readonly: true });
db.loadExtension(library);

/** @type {string} */
const model = db.prepare("SELECT irt_fit('lsat')").pluck().get();
const statement = db.prepare(
  `SELECT e.theta, e.se, n.item AS next
   FROM irt_eap(:answers, :model) AS e LEFT JOIN psyql_next(:answers, :model) AS n`,
);

/**
 * @param {Record<string, number>} answers
 * @returns {{theta: number, se: number, next: string | null}}
 */
function score(answers) {
  return statement.get({ answers: JSON.stringify(answers), model });
}

const { theta, se, next } = score({ L1: 1, L2: 0 });
console.log(`theta ${theta.toFixed(2)}, se ${se.toFixed(2)}, next ${next}`);
