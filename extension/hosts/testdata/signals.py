"""Sends signals that this thread blocks, so that only one of Go's could take them."""

import os
import signal

from host import connect, fitted_items

SIGNALS = {signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH, signal.SIGALRM}

signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGUSR2})
db = connect()
fitted_items(db)
if signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS) == {signal.SIGUSR2}:
    print("the host's own mask is unchanged")
for number in SIGNALS:
    signal.signal(number, lambda *_: None)
    os.kill(os.getpid(), number)
fitted_items(db)
if signal.sigpending() == SIGNALS:
    print("the signals waited for the host")
