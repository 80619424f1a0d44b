/* Registration with a connection, and the way into Go. */
#include <string.h>

#include "_cgo_export.h"
#include "shim.h"

/* A call in another call's source runs on the same thread. */
static __thread int depth;

int psyql_go(psyql_call *call, int request) {
  free(call->message);
  call->message = NULL;
  const char *refusal = psyql_enter();
  if (refusal) {
    call->message = strdup(refusal);
    call->code = SQLITE_ERROR;
    return call->code;
  }
  depth++;
  call->depth = depth;
  call->code = SQLITE_OK;
  psyqlServe(call, request);
  depth--;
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
  (void)api;
  const char *refusal = psyql_enter();
  if (refusal) {
    *message = sqlite3_mprintf("%s", refusal);
    return SQLITE_ERROR;
  }
  int code = psyql_add_collector(db);
  /* A second load_extension() in SQL finds the functions there, and may not replace them while it runs. */
  if (code == SQLITE_BUSY) return SQLITE_OK;
  for (psyql_function *function = psyqlFunctions(); code == SQLITE_OK && function->name; function++) {
    code = function->form == PSYQL_TABLE ? psyql_add_table(db, function) : psyql_add_function(db, function);
  }
  if (code != SQLITE_OK) *message = sqlite3_mprintf("psyql could not add its functions: %s", sqlite3_errmsg(db));
  return code;
}

#ifndef PSYQL_LOADABLE
int psyql_register(void) { return sqlite3_auto_extension((void (*)(void))psyql_connect); }
#endif
