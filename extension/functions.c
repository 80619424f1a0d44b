/* Scalar, aggregate and window functions. */
#include "_cgo_export.h"
#include "shim.h"

static int function_id(sqlite3_context *context) { return ((psyql_function *)sqlite3_user_data(context))->id; }

static void pure_scalar(sqlite3_context *context, int argc, sqlite3_value **argv) {
  const char *refusal = psyql_enter();
  if (refusal) {
    sqlite3_result_error(context, refusal, -1);
    return;
  }
  psyql_value arguments[PSYQL_MOST_ARGUMENTS];
  for (int i = 0; i < argc; i++) {
    if (psyql_read_value(argv[i], &arguments[i]) != SQLITE_OK) {
      sqlite3_result_error_nomem(context);
      return;
    }
  }
  psyql_calculation call = {.id = function_id(context), .argc = argc, .arguments = arguments};
  psyqlCalculate(&call);
  if (call.failed) {
    sqlite3_result_error(context, call.result.text, -1);
  } else {
    psyql_result_value(context, call.result);
  }
  free((char *)call.result.text);
}

/* report gives SQLite a call's value or its error. */
static void report(sqlite3_context *context, const psyql_call *call) {
  if (call->code == SQLITE_OK) {
    psyql_result(context, &call->out, 0);
  } else if (!call->message) {
    sqlite3_result_error_nomem(context);
  } else {
    sqlite3_result_error(context, call->message, -1);
    sqlite3_result_error_code(context, call->code);
  }
}

/* ask_go makes a request of Go, unless the call has already failed. */
static void ask_go(sqlite3_context *context, psyql_call *call, int request) {
  call->db = sqlite3_context_db_handle(context);
  call->id = function_id(context);
  if (call->code == SQLITE_OK) psyql_go(call, request);
}

static void discard(void *call) {
  psyql_end(call);
  free(call);
}

/* SQLite works out a constant call again for each row under a LEFT JOIN, so the
** statement keeps a fit for as long as its arguments stay the same. */
static void cached_scalar(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call *call = sqlite3_get_auxdata(context, 0);
  if (call && call->code == SQLITE_OK && psyql_equal(&call->in, argc, argv)) {
    report(context, call);
    return;
  }
  call = calloc(1, sizeof *call);
  if (!call) {
    sqlite3_result_error_nomem(context);
    return;
  }
  call->code = psyql_append(&call->in, argc, argv);
  ask_go(context, call, PSYQL_EVALUATE);
  report(context, call);
  sqlite3_set_auxdata(context, 0, call, discard);
}

/* An aggregate's rows wait here, and cross to Go when a value is due or they fill a batch. */
enum { BATCH_CELLS = 1 << 14 };

static psyql_call *group_call(sqlite3_context *context) {
  psyql_call *call = sqlite3_aggregate_context(context, sizeof *call);
  if (!call) sqlite3_result_error_nomem(context);
  return call;
}

static void send_rows(sqlite3_context *context, psyql_call *call, int request) {
  ask_go(context, call, request);
  psyql_clear(&call->in);
  call->dropped = 0;
  if (request != PSYQL_ACCUMULATE || call->code != SQLITE_OK) report(context, call);
}

static void add_row(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call *call = group_call(context);
  if (!call) return;
  call->width = argc;
  call->code = psyql_append(&call->in, argc, argv);
  if (call->code != SQLITE_OK || call->in.count >= BATCH_CELLS) send_rows(context, call, PSYQL_ACCUMULATE);
}

static void drop_row(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argv;
  psyql_call *call = group_call(context);
  if (!call) return;
  call->dropped++;
  if (call->dropped * argc >= BATCH_CELLS) send_rows(context, call, PSYQL_ACCUMULATE);
}

static void window_value(sqlite3_context *context) {
  psyql_call *call = group_call(context);
  if (call) send_rows(context, call, PSYQL_REPORT);
}

static void final_value(sqlite3_context *context) {
  psyql_call *call = group_call(context);
  if (!call) return;
  send_rows(context, call, PSYQL_CONCLUDE);
  psyql_end(call);
}

int psyql_add_function(sqlite3 *db, psyql_function *f) {
  /* What uses the database is DIRECTONLY, so that a stored view or trigger cannot run SQL through it.
  ** In a CHECK, 3.40 heeds that only if the function is also DETERMINISTIC. */
  const int direct = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
  const int innocuous = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  if (f->form == PSYQL_SCALAR) return sqlite3_create_function(db, f->name, -1, direct, f, cached_scalar, NULL, NULL);
  int code = SQLITE_OK;
  for (int n = f->least_arguments; code == SQLITE_OK && n <= f->most_arguments; n++) {
    if (f->form == PSYQL_PURE) {
      code = sqlite3_create_function(db, f->name, n, innocuous, f, pure_scalar, NULL, NULL);
    } else {
      code = sqlite3_create_window_function(db, f->name, n, innocuous, f, add_row, final_value, window_value,
                                            drop_row, NULL);
    }
  }
  return code;
}
