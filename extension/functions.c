/* Scalar, aggregate and window functions. */
#include "shim.h"

static void answer(sqlite3_context *context, const psyql_call *call) {
  if (call->code == SQLITE_OK) {
    psyql_result(context, &call->out, 0);
  } else if (!call->message) {
    sqlite3_result_error_nomem(context);
  } else {
    sqlite3_result_error(context, call->message, -1);
    sqlite3_result_error_code(context, call->code);
  }
}

static void discard(void *call) {
  psyql_end(call);
  free(call);
}

static void address(sqlite3_context *context, psyql_call *call) {
  call->db = sqlite3_context_db_handle(context);
  call->id = ((psyql_function *)sqlite3_user_data(context))->id;
}

static void evaluate(sqlite3_context *context, psyql_call *call, int argc, sqlite3_value **argv) {
  address(context, call);
  if (!(call->code = psyql_append(&call->in, argc, argv))) psyql_go(call, PSYQL_EVALUATE);
  answer(context, call);
}

static void scalar(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call call = {0};
  evaluate(context, &call, argc, argv);
  psyql_end(&call);
}

/* SQLite works out a constant call again for each row under a LEFT JOIN, so the
** statement keeps a fit for as long as its arguments stay the same. */
static void remembered_scalar(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call *call = sqlite3_get_auxdata(context, 0);
  if (call && call->code == SQLITE_OK && psyql_holds(&call->in, argc, argv)) {
    answer(context, call);
  } else if ((call = calloc(1, sizeof *call))) {
    evaluate(context, call, argc, argv);
    sqlite3_set_auxdata(context, 0, call, discard);
  } else {
    sqlite3_result_error_nomem(context);
  }
}

/* An aggregate's rows wait here, and cross to Go when a value is due or they fill a batch. */
enum { BATCH_CELLS = 1 << 14 };

static psyql_call *group(sqlite3_context *context) {
  psyql_call *call = sqlite3_aggregate_context(context, sizeof *call);
  if (!call) sqlite3_result_error_nomem(context);
  return call;
}

static void hand_over(sqlite3_context *context, psyql_call *call, int request) {
  address(context, call);
  if (call->code == SQLITE_OK) psyql_go(call, request);
  call->in.count = call->in.text_length = call->dropped = 0;
  if (request != PSYQL_ACCUMULATE || call->code != SQLITE_OK) answer(context, call);
}

static void step(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call *call = group(context);
  if (!call) return;
  call->width = argc;
  if ((call->code = psyql_append(&call->in, argc, argv)) || call->in.count >= BATCH_CELLS) hand_over(context, call, PSYQL_ACCUMULATE);
}

static void inverse(sqlite3_context *context, int argc, sqlite3_value **argv) {
  psyql_call *call = group(context);
  (void)argv;
  if (call && ++call->dropped * argc >= BATCH_CELLS) hand_over(context, call, PSYQL_ACCUMULATE);
}

static void value(sqlite3_context *context) {
  psyql_call *call = group(context);
  if (call) hand_over(context, call, PSYQL_REPORT);
}

static void final(sqlite3_context *context) {
  psyql_call *call = group(context);
  if (!call) return;
  hand_over(context, call, PSYQL_CONCLUDE);
  psyql_end(call);
}

int psyql_add_function(sqlite3 *db, psyql_function *f) {
  /* What uses the database is DIRECTONLY, so that a stored view or trigger cannot run SQL through it.
  ** In a CHECK, 3.40 heeds that only if the function is also DETERMINISTIC. */
  const int always = SQLITE_UTF8 | SQLITE_DETERMINISTIC, pure = always | SQLITE_INNOCUOUS;
  if (f->form == PSYQL_SCALAR) return sqlite3_create_function(db, f->name, -1, always | SQLITE_DIRECTONLY, f, remembered_scalar, NULL, NULL);
  int code = SQLITE_OK;
  for (int n = f->least_arguments; code == SQLITE_OK && n <= f->most_arguments; n++) {
    code = f->form == PSYQL_PURE ? sqlite3_create_function(db, f->name, n, pure, f, scalar, NULL, NULL)
                                 : sqlite3_create_window_function(db, f->name, n, pure, f, step, final, value, inverse, NULL);
  }
  return code;
}
