/* What must hold whenever a thread of the host runs Go. */
#include "shim.h"

const char psyql_forked_message[] =
    "psyql cannot run in a process that was forked after loading it; load it in the child only, "
    "or start workers afresh (Python's \"spawn\" start method, R's PSOCK clusters)";

/* A forked child has none of Go's threads, and would wait for them for ever. */
static int forked;

#ifndef _WIN32

#include <pthread.h>

static void note_fork(void) { forked = 1; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

#endif

#if defined PSYQL_LOADABLE && defined _WIN32

#include <windows.h>

/* SQLite unloads a library when the connection closes, and Go's threads would
** run on in freed code. On other systems Go's libraries cannot be unloaded. */
__attribute__((constructor)) static void stay_loaded(void) {
  HMODULE self;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, psyql_forked_message, &self);
}

#endif

#if defined PSYQL_LOADABLE && !defined _WIN32

#include <signal.h>

/* A host such as R installs its handlers without SA_ONSTACK, and they would
** overflow a goroutine's small stack. So these signals are held back while a
** thread runs Go, and let through whenever that calls SQLite at length.
** SIGTERM is not among them, so that it always ends the process. */
static const int host_signals[] = {SIGINT, SIGUSR1, SIGUSR2, SIGWINCH, SIGALRM};
enum { HOST_SIGNALS = sizeof host_signals / sizeof *host_signals };
static __thread unsigned held; /* a bit for each that psyql blocked, and the host did not */

static sigset_t set_of(unsigned chosen) {
  sigset_t set;
  sigemptyset(&set);
  for (int i = 0; i < HOST_SIGNALS; i++) {
    if (chosen >> i & 1) sigaddset(&set, host_signals[i]);
  }
  return set;
}

static int hold(void) {
  if (held) return 0;
  sigset_t all = set_of(~0u), before;
  pthread_sigmask(SIG_BLOCK, &all, &before);
  for (int i = 0; i < HOST_SIGNALS; i++) held |= !sigismember(&before, host_signals[i]) << i;
  return 1;
}

static int release(void) {
  if (!held) return 0;
  sigset_t set = set_of(held);
  held = 0;
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
  return 1;
}

/* Go's own constructor runs between these two, and all its threads inherit the mask. */
__attribute__((constructor(101))) static void before_go_starts(void) { hold(); }
__attribute__((constructor)) static void after_go_starts(void) { release(); }

#else

static int hold(void) { return 0; }
static int release(void) { return 0; }

#endif

int psyql_enter(int *restore) {
  *restore = hold();
  return forked;
}

void psyql_leave(int restore) {
  if (restore) release();
}

int psyql_pause(void) { return release(); }

void psyql_resume(int paused) {
  if (paused) hold();
}
