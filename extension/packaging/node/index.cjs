// @ts-check
"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** @type {Record<string, string>} */
const suffixes = { linux: "so", darwin: "dylib", win32: "dll" };

/** @returns {string} */
function getLoadablePath() {
  const platform = `${process.platform === "win32" ? "windows" : process.platform}-${process.arch}`;
  const file = `psyql.${suffixes[process.platform]}`;
  // A package that was built for one platform holds the library. The one for all platforms depends on one for each.
  const own = path.join(__dirname, platform, file);
  if (fs.existsSync(own)) {
    return own;
  }
  try {
    return require.resolve(`psyql-${platform}/${file}`);
  } catch (cause) {
    throw new Error(
      `psyql has no library for ${platform} here. Install the package psyql-${platform}, which npm leaves out ` +
        "under --omit=optional and on musl (Alpine), where the library cannot be loaded.",
      { cause },
    );
  }
}

/**
 * @param {{loadExtension(path: string): unknown}} db
 * @returns {void}
 */
function load(db) {
  db.loadExtension(getLoadablePath());
}

module.exports = { getLoadablePath, load };
