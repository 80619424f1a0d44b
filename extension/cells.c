/* Batches of values, on their way in or out. */
#include <string.h>

#include "shim.h"

static int make_room(psyql_cells *cells, size_t count) {
  size_t room = count > 2 * cells->room ? count : 2 * cells->room;
  room = room < 16 ? 16 : room;
  uint8_t *kinds = realloc(cells->kinds, room);
  if (kinds) cells->kinds = kinds;
  int64_t *bits = realloc(cells->bits, room * sizeof *bits);
  if (bits) cells->bits = bits;
  if (!kinds || !bits) return SQLITE_NOMEM;
  cells->room = room;
  return SQLITE_OK;
}

static int append_bytes(psyql_cells *cells, const void *bytes, size_t length) {
  size_t needed = cells->text_length + length;
  if (needed >= cells->text_room) {
    size_t room = needed + cells->text_room + 64;
    char *text = needed > INT32_MAX ? NULL : realloc(cells->text, room);
    if (!text) return SQLITE_NOMEM;
    cells->text = text;
    cells->text_room = room;
  }
  if (length) memcpy(cells->text + cells->text_length, bytes, length);
  cells->text_length = needed;
  return SQLITE_OK;
}

/* read_value returns a value's kind. It sets bits for a number, and bytes and bits, their length, for the rest. */
static inline int read_value(sqlite3_value *value, int64_t *bits, const void **bytes) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    *bits = sqlite3_value_int64(value);
    return PSYQL_INTEGER;
  }
  if (type == SQLITE_FLOAT) {
    double real = sqlite3_value_double(value);
    memcpy(bits, &real, sizeof real);
    return PSYQL_REAL;
  }
  *bits = 0;
  if (type == SQLITE_NULL) return PSYQL_NULL;
  *bytes = type == SQLITE_TEXT ? (const void *)sqlite3_value_text(value) : sqlite3_value_blob(value);
  *bits = sqlite3_value_bytes(value);
  return type == SQLITE_TEXT ? PSYQL_TEXT : PSYQL_BLOB;
}

int psyql_append(psyql_cells *cells, int argc, sqlite3_value **argv) {
  if (cells->count + argc > cells->room && make_room(cells, cells->count + argc)) return SQLITE_NOMEM;
  uint8_t *kinds = cells->kinds + cells->count;
  int64_t *bits = cells->bits + cells->count;
  for (int i = 0; i < argc; i++) {
    const void *bytes = NULL;
    int kind = read_value(argv[i], &bits[i], &bytes);
    kinds[i] = kind;
    if (kind >= PSYQL_TEXT) {
      int64_t offset = cells->text_length;
      if ((!bytes && bits[i]) || append_bytes(cells, bytes, bits[i])) return SQLITE_NOMEM;
      bits[i] |= offset << 32;
    }
  }
  cells->count += argc;
  return SQLITE_OK;
}

int psyql_append_null(psyql_cells *cells) {
  if (cells->count == cells->room && make_room(cells, cells->count + 1)) return SQLITE_NOMEM;
  cells->bits[cells->count] = 0;
  cells->kinds[cells->count++] = PSYQL_NULL;
  return SQLITE_OK;
}

int psyql_set(psyql_cells *cells, const uint8_t *kinds, const int64_t *bits, size_t count, const char *text, size_t text_length) {
  cells->count = cells->text_length = 0;
  if (count == 0) return SQLITE_OK;
  if ((count > cells->room && make_room(cells, count)) || append_bytes(cells, text, text_length)) return SQLITE_NOMEM;
  memcpy(cells->kinds, kinds, count);
  memcpy(cells->bits, bits, count * sizeof *bits);
  cells->count = count;
  return SQLITE_OK;
}

static const char *text_of(const psyql_cells *cells, size_t i) { return cells->text + (cells->bits[i] >> 32); }

static int length_of(const psyql_cells *cells, size_t i) { return (int)(cells->bits[i] & INT32_MAX); }

/* psyql_holds reports whether the cells are exactly these values. */
int psyql_holds(const psyql_cells *cells, int argc, sqlite3_value **argv) {
  if (cells->count != (size_t)argc) return 0;
  for (int i = 0; i < argc; i++) {
    const void *bytes = NULL;
    int64_t bits;
    int kind = read_value(argv[i], &bits, &bytes);
    if (kind != cells->kinds[i] || bits != (kind < PSYQL_TEXT ? cells->bits[i] : length_of(cells, i))) return 0;
    if (kind >= PSYQL_TEXT && bits && (!bytes || memcmp(bytes, text_of(cells, i), bits))) return 0;
  }
  return 1;
}

void psyql_result(sqlite3_context *context, const psyql_cells *cells, size_t i) {
  double real;
  switch (cells->kinds[i]) {
  case PSYQL_INTEGER:
    sqlite3_result_int64(context, cells->bits[i]);
    break;
  case PSYQL_REAL:
    memcpy(&real, &cells->bits[i], sizeof real);
    sqlite3_result_double(context, real);
    break;
  case PSYQL_TEXT:
    sqlite3_result_text(context, text_of(cells, i), length_of(cells, i), SQLITE_TRANSIENT);
    break;
  case PSYQL_BLOB:
    sqlite3_result_blob(context, text_of(cells, i), length_of(cells, i), SQLITE_TRANSIENT);
    break;
  }
}

void psyql_release(psyql_cells *cells) {
  free(cells->kinds);
  free(cells->bits);
  free(cells->text);
  memset(cells, 0, sizeof *cells);
}
