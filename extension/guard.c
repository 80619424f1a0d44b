/* What must hold whenever a thread of the host runs Go. signals.go explains the part about signals. */
#include "_cgo_export.h"
#include "shim.h"

/* A forked child has none of Go's threads, and would wait for them for ever. */
static int forked;

static const char forked_message[] =
    "psyql cannot run in a process that was forked after loading it; load it in the child only, "
    "or start workers afresh (Python's \"spawn\" start method, R's PSOCK clusters)";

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
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, forked_message, &self);
}

#endif

#if defined PSYQL_LOADABLE && !defined _WIN32

#include <signal.h>

/* block_signals blocks, on this thread, every signal but those that report a fault and SIGURG, with which Go
** preempts a goroutine. It returns the ones that were not blocked before. */
static sigset_t block_signals(void) {
  static const int needed_by_go[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGURG};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof needed_by_go / sizeof *needed_by_go; i++) sigdelset(&blocked, needed_by_go[i]);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  for (int number = 1; number < NSIG; number++) {
    if (sigismember(&before, number) == 1) sigdelset(&blocked, number);
  }
  return blocked;
}

uint32_t psyql_block_signals(void) {
  block_signals();
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  uint32_t bits = 0;
  for (int number = 1; number < 32; number++) {
    if (sigismember(&blocked, number) == 1) bits |= 1u << (number - 1);
  }
  return bits;
}

/* Go's own constructor runs between these two, and all its threads inherit the mask. */
static sigset_t blocked_for_start;
__attribute__((constructor(101))) static void before_go_starts(void) { blocked_for_start = block_signals(); }
__attribute__((constructor)) static void after_go_starts(void) {
  pthread_sigmask(SIG_UNBLOCK, &blocked_for_start, NULL);
}

/* Go keeps one goroutine for each thread of the host. Until its stack has grown, signals must wait. */
static void prepare_thread(void) {
  static __thread int prepared;
  if (prepared) return;
  sigset_t blocked = block_signals();
  psyqlGrowStack();
  pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
  prepared = 1;
}

#else

static void prepare_thread(void) {}

#endif

const char *psyql_enter(void) {
  if (forked) return forked_message;
  prepare_thread();
  return NULL;
}
