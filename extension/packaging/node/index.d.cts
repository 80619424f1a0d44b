/** A connection that can load SQLite extensions, such as a Database of better-sqlite3. */
export interface Db {
  loadExtension(path: string): unknown;
}

/** Returns the path of the SQLite extension, for any program that can load one. */
export function getLoadablePath(): string;

/** Adds psyql's functions to an open connection. */
export function load(db: Db): void;
