/* A small program that loads the library, for platforms whose sqlite3 shell cannot be run here.
** Usage: host LIBRARY DATABASE SQL... It prints the first column of each row. */
#include <stdio.h>
#include <stdlib.h>

#include "sqlite3-binding.h"

static int print_row(void *unused, int columns, char **values, char **names) {
  (void)unused, (void)columns, (void)names;
  return puts(values[0] ? values[0] : "") < 0;
}

static int fail(const char *message) {
  fprintf(stderr, "Error: %s\n", message);
  return 1;
}

static int run(int argc, char **argv) {
  if (argc < 3) return fail("give LIBRARY DATABASE SQL...");
  /* Each statement has a connection of its own, so the library must outlive one that closes. */
  for (int i = 3; i < argc; i++) {
    sqlite3 *db;
    char *message = NULL;
    if (sqlite3_open(argv[2], &db) != SQLITE_OK) return fail(sqlite3_errmsg(db));
    sqlite3_enable_load_extension(db, 1);
    if (sqlite3_load_extension(db, argv[1], NULL, &message) != SQLITE_OK) return fail(message);
    if (sqlite3_exec(db, argv[i], print_row, NULL, &message) != SQLITE_OK) return fail(message);
    sqlite3_close(db);
  }
  return 0;
}

#ifdef _WIN32

int wmain(int argc, wchar_t **wide) {
  extern char *sqlite3_win32_unicode_to_utf8(const wchar_t *);
  char **argv = calloc(argc, sizeof *argv);
  if (!argv) return fail("out of memory");
  for (int i = 0; i < argc; i++) argv[i] = sqlite3_win32_unicode_to_utf8(wide[i]);
  return run(argc, argv);
}

#else

int main(int argc, char **argv) { return run(argc, argv); }

#endif
