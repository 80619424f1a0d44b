/* Table-valued functions: eponymous virtual tables whose hidden columns are the arguments. */
#include "shim.h"

typedef struct cursor cursor;

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
  const psyql_function *function;
  uint32_t plans; /* how many have been made */
  cursor *fresh; /* opened last, and not used yet */
} table;

struct cursor {
  sqlite3_vtab_cursor base;
  psyql_call call; /* in holds the arguments, out a page of rows */
  uint32_t serial; /* of the plan whose result this is */
  int inherited;   /* whether the result came from another cursor */
  size_t row;      /* where the current row starts in the page */
  size_t end;      /* where the rows of the current search end */
  size_t width;    /* cells in a row */
  unsigned char position[PSYQL_MOST_COLUMNS]; /* of each column read, in a row of the page */
};

static int connect_table(sqlite3 *db, void *function, int argc, const char *const *argv, sqlite3_vtab **made,
                         char **message) {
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
  t->plans++;
  return psyql_choose_plan(t->function, t->plans, info);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **made) {
  table *t = (table *)vtab;
  t->fresh = calloc(1, sizeof(cursor));
  if (!t->fresh) return SQLITE_NOMEM;
  *made = &t->fresh->base;
  return SQLITE_OK;
}

/* A correlated subquery opens a new cursor for each outer row and then closes
** the old one, whose result the new one inherits if it follows the same plan. */
static int close_cursor(sqlite3_vtab_cursor *base) {
  table *t = (table *)base->pVtab;
  cursor *c = (cursor *)base;
  cursor *successor = t->fresh;
  t->fresh = NULL;
  if (successor && successor != c) {
    successor->call = c->call;
    successor->serial = c->serial;
    successor->end = c->end;
    successor->inherited = 1;
  } else {
    psyql_end(&c->call);
  }
  free(c);
  return SQLITE_OK;
}

/* fetch replaces the page of rows. */
static int fetch(cursor *c, int request) {
  c->row = 0;
  psyql_clear(&c->call.out);
  int code = psyql_go(&c->call, request);
  c->end = code == SQLITE_OK ? c->call.found : 0;
  if (code != SQLITE_OK) {
    sqlite3_free(c->base.pVtab->zErrMsg);
    c->base.pVtab->zErrMsg = c->call.message ? sqlite3_mprintf("%s", c->call.message) : NULL;
  }
  return code;
}

/* has_result reports whether the cursor already holds what a plan and its arguments would give. */
static int has_result(const cursor *c, psyql_plan plan, sqlite3_value **argv) {
  if (!c->call.state || c->call.used != plan.used) return 0;
  if (c->inherited && c->serial != plan.serial) return 0;
  return psyql_equal(&c->call.in, plan.arguments, argv);
}

/* place_columns lays out a row of the page: the rowid, then each column that the query reads. */
static void place_columns(cursor *c, int columns, uint64_t used) {
  c->width = 1;
  for (int column = 0; column < columns; column++) {
    c->position[column] = 0;
    if (used >> column & 1) {
      c->position[column] = c->width;
      c->width++;
    }
  }
}

/* is_read_ahead reports whether the page's next row is the one that these keys ask for. */
static int is_read_ahead(const cursor *c, psyql_plan plan, sqlite3_value **keys) {
  if (c->end >= c->call.out.count || plan.listed || plan.keyed != c->call.keyed) return 0;
  for (int column = 0; plan.keyed >> column; column++) {
    if (!(plan.keyed >> column & 1)) continue;
    if (!c->position[column] || !psyql_cell_is(&c->call.out, c->end + c->position[column], *keys)) return 0;
    keys++;
  }
  return 1;
}

static int filter(sqlite3_vtab_cursor *base, int number, const char *text, int argc, sqlite3_value **argv) {
  (void)number, (void)argc;
  table *t = (table *)base->pVtab;
  cursor *c = (cursor *)base;
  psyql_call *call = &c->call;
  psyql_plan plan = psyql_read_plan(text);
  t->fresh = NULL;
  int reused = has_result(c, plan, argv);
  if (!reused) {
    psyql_end(call);
    if (psyql_append(&call->in, plan.arguments, argv) != SQLITE_OK) return SQLITE_NOMEM;
    call->db = t->db;
    call->id = t->function->id;
    call->used = plan.used;
  }
  if (!reused || c->inherited) place_columns(c, t->function->columns, plan.used);
  c->serial = plan.serial;
  c->inherited = 0;
  if (reused && is_read_ahead(c, plan, argv + plan.arguments)) {
    c->row = c->end;
    c->end += c->width;
    return SQLITE_OK;
  }
  call->keyed = plan.keyed;
  int code = psyql_read_keys(&call->keys, plan, argv + plan.arguments);
  return code == SQLITE_OK ? fetch(c, PSYQL_SEEK) : code;
}

static int at_end(sqlite3_vtab_cursor *base) {
  cursor *c = (cursor *)base;
  return c->row >= c->end;
}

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
  cursor *c = (cursor *)base;
  *rowid = c->call.out.bits[c->row];
  return SQLITE_OK;
}

static const sqlite3_module module = {
    .iVersion = 1,
    .xConnect = connect_table,
    .xBestIndex = best_index,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = filter,
    .xNext = next_row,
    .xEof = at_end,
    .xColumn = column_value,
    .xRowid = row_id,
};

int psyql_add_table(sqlite3 *db, psyql_function *function) {
  return sqlite3_create_module(db, function->name, &module, function);
}
