/* Which of a query's constraints a table function takes: its arguments, and the keys to look up. */
#include "shim.h"

enum { NO_CONSTRAINT = -1, NOT_YET_USABLE = -2 };

/* equality returns a constraint that a column equals something, which this order of tables can use. */
static int equality(sqlite3_index_info *info, int column) {
  int found = NO_CONSTRAINT;
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iColumn != column || info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (info->aConstraint[i].usable) return i;
    found = NOT_YET_USABLE;
  }
  return found;
}

int psyql_choose_plan(const psyql_function *f, unsigned serial, sqlite3_index_info *info) {
  psyql_plan p = {.serial = serial, .used = (uint32_t)(info->colUsed & ((1u << f->columns) - 1))};
  int next = 0;
  for (int i; next < PSYQL_MOST_ARGUMENTS && (i = equality(info, f->columns + next)) != NO_CONSTRAINT;) {
    if (i == NOT_YET_USABLE) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[i].argvIndex = p.arguments = ++next;
    info->aConstraintUsage[i].omit = 1;
  }
  info->estimatedCost = 1e6;
  info->estimatedRows = 10000;
  for (int column = 0; column < f->columns; column++) {
    int i = f->keys >> column & 1 ? equality(info, column) : NO_CONSTRAINT;
    if (i < 0 || sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY")) continue;
    /* The look-up is loose, so SQLite checks these again. */
    info->aConstraintUsage[i].argvIndex = ++next;
    p.keyed |= 1u << column;
    /* Given one value of an IN at a time, it would check without the subquery's affinity, and lose '7' beside 7. */
    if (sqlite3_vtab_in(info, i, 1)) p.listed |= 1u << column;
    info->estimatedCost /= 1000;
    info->estimatedRows = 1 + info->estimatedRows / 1000;
  }
  /* 3.40 also asks about the arms of an OR alone, and an error here would fail the query. */
  if ((int)p.arguments < f->least_arguments) info->estimatedCost = 1e50;
  info->idxStr = sqlite3_mprintf("%x %x %x %x %x", p.serial, p.arguments, p.used, p.keyed, p.listed);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

psyql_plan psyql_read_plan(const char *text) {
  char *rest;
  psyql_plan p;
  p.serial = strtoul(text, &rest, 16);
  p.arguments = strtoul(rest, &rest, 16);
  p.used = strtoul(rest, &rest, 16);
  p.keyed = strtoul(rest, &rest, 16);
  p.listed = strtoul(rest, &rest, 16);
  return p;
}

static int append_key(psyql_cells *keys, sqlite3_value *key) {
  return sqlite3_value_type(key) == SQLITE_NULL ? SQLITE_OK : psyql_append(keys, 1, &key);
}

static int append_list(psyql_cells *keys, sqlite3_value *list) {
  sqlite3_value *key;
  int code = sqlite3_vtab_in_first(list, &key);
  while (code == SQLITE_OK && (code = append_key(keys, key)) == SQLITE_OK) code = sqlite3_vtab_in_next(list, &key);
  return code == SQLITE_DONE ? SQLITE_OK : code;
}

int psyql_read_keys(psyql_cells *keys, psyql_plan p, sqlite3_value **argv) {
  int code = SQLITE_OK;
  keys->count = keys->text_length = 0;
  for (int column = 0; code == SQLITE_OK && p.keyed >> column; column++) {
    if (!(p.keyed >> column & 1)) continue;
    code = p.listed >> column & 1 ? append_list(keys, *argv++) : append_key(keys, *argv++);
    if (code == SQLITE_OK) code = psyql_append_null(keys);
  }
  return code;
}
