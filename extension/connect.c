/* Registration with a connection, and the way into Go. */
#include <string.h>

#include "_cgo_export.h"
#include "shim.h"

/* Calls within each other's sources run on one thread. */
static __thread int depth;

int psyql_go(psyql_call *call, int request) {
  int restore;
  free(call->message);
  call->message = NULL;
  if (psyql_enter(&restore)) {
    call->message = strdup(psyql_forked_message);
    return call->code = SQLITE_ERROR;
  }
  call->code = SQLITE_OK;
  call->depth = ++depth;
  psyqlServe(call, request);
  depth--;
  psyql_leave(restore);
  return call->code;
}

/* psyql_end frees what a call holds, and leaves it fit for another. */
void psyql_end(psyql_call *call) {
  if (call->state) psyql_go(call, PSYQL_FORGET);
  free(call->message);
  call->message = NULL;
  call->state = 0;
  psyql_release(&call->in);
  psyql_release(&call->out);
  psyql_release(&call->keys);
}

int psyql_connect(sqlite3 *db, char **message, const void *api) {
  int restore;
  (void)api;
  if (psyql_enter(&restore)) {
    *message = sqlite3_mprintf("%s", psyql_forked_message);
    return SQLITE_ERROR;
  }
  psyql_function *function = psyqlFunctions();
  psyql_leave(restore);
  int code = psyql_add_collector(db);
  /* It is there already and cannot be replaced: load_extension() in SQL, a second time. */
  if (code == SQLITE_BUSY) return SQLITE_OK;
  for (; code == SQLITE_OK && function->name; function++) {
    code = function->form == PSYQL_TABLE ? psyql_add_table(db, function) : psyql_add_function(db, function);
  }
  if (code != SQLITE_OK) *message = sqlite3_mprintf("psyql could not add its functions: %s", sqlite3_errmsg(db));
  return code;
}

#ifdef PSYQL_LOADABLE

SQLITE_EXTENSION_INIT1

#ifdef _WIN32
#define PSYQL_EXPORT __declspec(dllexport)
#else
#define PSYQL_EXPORT __attribute__((visibility("default")))
#endif

PSYQL_EXPORT int sqlite3_psyql_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  const sqlite3_api_routines *first = NULL;
  if (api->libversion_number() < 3040000) {
    *message = api->mprintf("psyql needs SQLite 3.40 or later, and this is %s", api->libversion());
    return SQLITE_ERROR;
  }
  /* There is one table of routines, so one copy of SQLite's objects would reach the other's code. */
  if (!__atomic_compare_exchange_n(&sqlite3_api, &first, api, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && first != api) {
    *message = api->mprintf("psyql is already loaded by another copy of SQLite in this process; use one SQLite library for all connections that need it");
    return SQLITE_ERROR;
  }
  return psyql_connect(db, message, api);
}

PSYQL_EXPORT int sqlite3_extension_init(sqlite3 *db, char **message, const sqlite3_api_routines *api) {
  return sqlite3_psyql_init(db, message, api);
}

#else

int psyql_register(void) { return sqlite3_auto_extension((void (*)(void))psyql_connect); }

#endif
