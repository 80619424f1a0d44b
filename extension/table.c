/* Table-valued functions: eponymous virtual tables whose hidden columns are the arguments. */
#include "shim.h"

typedef struct cursor cursor;

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
  const psyql_function *function;
  unsigned plans;
  cursor *fresh; /* opened last, and not used yet */
} table;

struct cursor {
  sqlite3_vtab_cursor base;
  psyql_call call; /* in holds the arguments, out a page of rows */
  unsigned serial; /* of the plan whose result this is */
  int inherited;
  size_t row, width;
  unsigned char position[PSYQL_MOST_COLUMNS]; /* of each column read, in a row of the page */
};

static int connect_table(sqlite3 *db, void *function, int argc, const char *const *argv, sqlite3_vtab **made, char **message) {
  const psyql_function *f = function;
  (void)argc, (void)argv, (void)message;
  int code = sqlite3_declare_vtab(db, f->schema);
  if (code != SQLITE_OK) return code;
  table *t = calloc(1, sizeof *t);
  if (!t) return SQLITE_NOMEM;
  t->db = db;
  t->function = f;
  *made = &t->base;
  return sqlite3_vtab_config(db, f->most_arguments ? SQLITE_VTAB_DIRECTONLY : SQLITE_VTAB_INNOCUOUS);
}

static int disconnect_table(sqlite3_vtab *t) {
  free(t);
  return SQLITE_OK;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  table *t = (table *)vtab;
  return psyql_choose_plan(t->function, ++t->plans, info);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **made) {
  table *t = (table *)vtab;
  if (!(t->fresh = calloc(1, sizeof(cursor)))) return SQLITE_NOMEM;
  *made = &t->fresh->base;
  return SQLITE_OK;
}

/* A correlated subquery opens a new cursor for each outer row and then closes
** the old one, whose result the new one inherits if it follows the same plan. */
static int close_cursor(sqlite3_vtab_cursor *base) {
  table *t = (table *)base->pVtab;
  cursor *c = (cursor *)base, *heir = t->fresh;
  t->fresh = NULL;
  if (heir && heir != c) {
    heir->call = c->call;
    heir->serial = c->serial;
    heir->inherited = 1;
  } else {
    psyql_end(&c->call);
  }
  free(c);
  return SQLITE_OK;
}

static int fetch(cursor *c, int request) {
  c->row = c->call.out.count = 0;
  if (psyql_go(&c->call, request) != SQLITE_OK) {
    sqlite3_free(c->base.pVtab->zErrMsg);
    c->base.pVtab->zErrMsg = c->call.message ? sqlite3_mprintf("%s", c->call.message) : NULL;
  }
  return c->call.code;
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *text, int argc, sqlite3_value **argv) {
  table *t = (table *)base->pVtab;
  cursor *c = (cursor *)base;
  psyql_call *call = &c->call;
  psyql_plan p = psyql_read_plan(text);
  (void)number, (void)argc;
  t->fresh = NULL;
  if (!call->state || (c->inherited && c->serial != p.serial) || call->used != p.used || !psyql_holds(&call->in, p.arguments, argv)) {
    psyql_end(call);
    if (psyql_append(&call->in, p.arguments, argv)) return SQLITE_NOMEM;
  }
  c->serial = p.serial;
  c->inherited = 0;
  c->width = 1; /* the rowid comes first */
  for (int column = 0; column < t->function->columns; column++) c->position[column] = p.used >> column & 1 ? c->width++ : 0;
  call->db = t->db;
  call->id = t->function->id;
  call->used = p.used;
  call->keyed = p.keyed;
  int code = psyql_read_keys(&call->keys, p, argv + p.arguments);
  return code == SQLITE_OK ? fetch(c, PSYQL_SEEK) : code;
}

static int at_end(sqlite3_vtab_cursor *base) { return ((cursor *)base)->row >= ((cursor *)base)->call.out.count; }

static int next_row(sqlite3_vtab_cursor *base) {
  cursor *c = (cursor *)base;
  c->row += c->width;
  return at_end(base) && c->call.more ? fetch(c, PSYQL_FILL) : SQLITE_OK;
}

static int column_value(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  cursor *c = (cursor *)base;
  int argument = column - ((table *)base->pVtab)->function->columns;
  if (argument < 0) {
    if (c->position[column]) psyql_result(context, &c->call.out, c->row + c->position[column]);
  } else if ((size_t)argument < c->call.in.count) {
    /* SQLite checks all but the first sixteen constraints again. */
    psyql_result(context, &c->call.in, argument);
  }
  return SQLITE_OK;
}

static int row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((cursor *)base)->call.out.bits[((cursor *)base)->row];
  return SQLITE_OK;
}

static const sqlite3_module module = {
    .iVersion = 1, .xConnect = connect_table, .xBestIndex = best_index, .xDisconnect = disconnect_table,
    .xOpen = open_cursor, .xClose = close_cursor, .xFilter = filter, .xNext = next_row, .xEof = at_end,
    .xColumn = column_value, .xRowid = row_id,
};

int psyql_add_table(sqlite3 *db, psyql_function *function) { return sqlite3_create_module(db, function->name, &module, function); }
