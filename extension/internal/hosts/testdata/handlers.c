/* Signal handlers as a host installs them: without SA_ONSTACK, and with a large buffer on the stack. */
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t handled;

static void handle(int number) {
  volatile char buffer[32 << 10];
  for (unsigned i = 0; i < sizeof buffer; i += 8) buffer[i] = (char)number;
  handled++;
}

static void set_timers(int microseconds) {
  struct itimerval often = {.it_interval.tv_usec = microseconds, .it_value.tv_usec = microseconds};
  setitimer(ITIMER_PROF, &often, 0);
  setitimer(ITIMER_REAL, &often, 0);
}

void start_signals(void) {
  signal(SIGPROF, handle);
  signal(SIGALRM, handle);
  set_timers(500);
}

int stop_signals(void) {
  set_timers(0);
  return handled;
}
