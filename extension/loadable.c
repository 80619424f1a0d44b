//go:build psyql_loadable

/* The entry point of the loadable library. */
#include "shim.h"

SQLITE_EXTENSION_INIT1

#ifdef _WIN32
#define PSYQL_EXPORT __declspec(dllexport)
#else
#define PSYQL_EXPORT __attribute__((visibility("default")))
#endif

enum { OLDEST_SQLITE = 3040000 };

static int note_switch(void *is_on, int columns, char **values, char **names) {
  (void)names;
  *(int *)is_on = columns == 1 && values[0] && values[0][0] == '1';
  return 0;
}

/* SQLite refuses a DIRECTONLY function in a CHECK, an index or a generated column only while it parses the
** schema. If that was before psyql was loaded, a stranger's table could run psyql_init() or a source's SQL.
** So the schema is dropped, to be parsed again when it is next needed. That also turns writable_schema off. */
static int forget_schema(sqlite3 *db) {
  int was_writable = 0;
  int code = sqlite3_exec(db, "PRAGMA writable_schema; PRAGMA writable_schema = RESET", note_switch, &was_writable, 0);
  if (code != SQLITE_OK || !was_writable) return code;
  return sqlite3_exec(db, "PRAGMA writable_schema = ON", NULL, NULL, NULL);
}

PSYQL_EXPORT int sqlite3_psyql_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  if (api->libversion_number() < OLDEST_SQLITE) {
    *message = api->mprintf("psyql needs SQLite 3.40 or later, and this is %s", api->libversion());
    return SQLITE_ERROR;
  }
  /* There is one table of routines, so the objects of a second copy of SQLite would reach the first one's code. */
  const sqlite3_api_routines *first = NULL;
  __atomic_compare_exchange_n(&sqlite3_api, &first, api, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (first && first != api) {
    *message = api->mprintf("psyql is already loaded by another copy of SQLite in this process; "
                            "use one SQLite library for all connections that need it");
    return SQLITE_ERROR;
  }
  /* This comes first so that no function is added if it fails. Adding them parses no schema. */
  if (forget_schema(db) != SQLITE_OK) {
    *message = sqlite3_mprintf("psyql could not have the schema checked again (%s); "
                               "load it before setting an authorizer", sqlite3_errmsg(db));
    return SQLITE_ERROR;
  }
  return psyql_connect(db, message, api);
}

PSYQL_EXPORT int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  return sqlite3_psyql_init(db, message, api);
}
