/* What must hold whenever a thread of the host runs Go. */
#include "shim.h"

const char psyql_forked_message[] =
    "psyql cannot run in a process that was forked after loading it; load it in the child only, "
    "or start workers afresh (Python's \"spawn\" start method, R's PSOCK clusters)";

#ifdef _WIN32

int psyql_enter(int *restore) { return *restore = 0; }
void psyql_leave(int restore) { (void)restore; }
int psyql_pause(void) { return 0; }
void psyql_resume(int paused) { (void)paused; }

#else

#include <pthread.h>
#include <signal.h>

/* A forked child has none of Go's threads, and would wait for them for ever. */
static int forked;
static void note_fork(void) { forked = 1; }
__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

/* A host such as R installs its Ctrl-C handler without SA_ONSTACK, and it would
** overflow a goroutine's small stack. So the loadable library holds SIGINT back
** while a thread runs Go, and lets it through when that calls SQLite. */
static __thread int holding;

static int hold(void) {
#ifdef PSYQL_LOADABLE
  sigset_t set, before;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  pthread_sigmask(SIG_BLOCK, &set, &before);
  if (!sigismember(&before, SIGINT)) return holding = 1;
#endif
  return 0;
}

void psyql_leave(int restore) {
  if (!restore) return;
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  holding = 0;
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

int psyql_enter(int *restore) {
  *restore = forked ? 0 : hold();
  return forked;
}

int psyql_pause(void) {
  int held = holding;
  psyql_leave(held);
  return held;
}

void psyql_resume(int paused) {
  if (paused) hold();
}

#ifdef PSYQL_LOADABLE
/* Go's own constructor runs between these two, and all its threads inherit the mask. */
__attribute__((constructor(101))) static void before_go_starts(void) { hold(); }
__attribute__((constructor)) static void after_go_starts(void) { psyql_pause(); }
#endif

#endif
